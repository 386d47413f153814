#include "words/watch.h"

#include "eval/scalars.h"

static void add_number(struct text *text, const struct type *type, long double number, bool is_address)
{
    const struct float_format *format = float_format_of(type_resolve(type));
    if (format)
        add_real(text, number, format->size == sizeof(double) ? 12 : 6);
    else if (is_address && number >= 0 && number < 0x1p64L)
        text_printf(text, "0x%" PRIx64, (uint64_t)number);
    else
        text_printf(text, "%.0Lf", number);
}

void add_pattern(struct text *text, const struct watch *watch)
{
    const struct pattern *pattern = &watch->pattern;
    if (fabsl(pattern->base) > pattern->tolerance)
        add_number(text, watch->type, pattern->base, type_resolve(watch->type)->kind == TYPE_POINTER);
    for (int axis = 0; axis < AXES; axis++) {
        long double slope = pattern->slopes[axis];
        if (slope == 0)
            continue;
        text_add(text, text->length ? (slope < 0 ? " - " : " + ") : slope < 0 ? "-" : "");
        if (fabsl(slope) != 1) {
            add_number(text, watch->type, fabsl(slope), false);
            text_add(text, "*");
        }
        text_printf(text, "%sIdx.%c", axis < 3 ? "thread" : "block", "xyz"[axis % 3]);
    }
}

void set_expected(struct text *text, const struct watch *watch, const struct sample *sample)
{
    text_truncate(text, 0);
    add_number(text, watch->type, pattern_predict(&watch->pattern, sample),
               type_resolve(watch->type)->kind == TYPE_POINTER);
}
