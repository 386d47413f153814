#include "words/origin.h"

static void add_float(struct text *text, const struct input *input)
{
    union {
        int64_t bits;
        float floats[2];
        double number;
    } view = {input->number.value};
    if (input->size == 4)
        text_printf(text, "the float %g", (double)view.floats[0]);
    else
        text_printf(text, "the double %g, or the floats %g and %g", view.number, (double)view.floats[0],
                    (double)view.floats[1]);
}

static void add_look(struct text *text, const struct input *input, enum look look)
{
    static const char *const phrases[] = {
        [LOOK_PLAIN] = "it is out of line",
        [LOOK_NULL] = "a null pointer",
        [LOOK_SMALL_NUMBER] = "too small for a pointer",
        [LOOK_HOST_POINTER] = "it looks like a host pointer",
        [LOOK_UNMAPPED] = "it points into none of the GPU's memory",
        [LOOK_MISALIGNED] = "it is not aligned for this access",
        [LOOK_SENTINEL] = "it looks like a sentinel or a fill pattern",
        [LOOK_FLOAT] = "it has the bits of ",
        [LOOK_POINTER] = "it looks like a pointer, and is used as an index",
        [LOOK_NEGATIVE] = "it is negative",
        [LOOK_UNSIGNED_NEGATIVE] = "it is negative, and is taken as unsigned",
    };
    text_printf(text, ": %s", phrases[look]);
    if (look == LOOK_FLOAT)
        add_float(text, input);
}

const char *look_name(enum look look)
{
    static const char *const names[] = {NULL,       "null",       "small_number",     "host_pointer",
                                        "unmapped", "misaligned", "sentinel",         "float",
                                        "pointer",  "negative",   "unsigned_negative"};
    return names[look];
}

void add_exact(struct text *text, __int128 value)
{
    const int64_t part = 1000000000000000000;
    if (value / part) {
        add_exact(text, value / part);
        text_printf(text, "%018" PRId64, (int64_t)(value < 0 ? -(value % part) : value % part));
    } else {
        text_printf(text, "%" PRId64, (int64_t)value);
    }
}

void add_overflow(struct text *text, const struct overflow *overflow)
{
    add_formula(text, overflow->formula);
    text_add(text, " is ");
    add_exact(text, overflow->exact);
    text_printf(text,
                overflow->exact < 0 && overflow->exact >= INT32_MIN
                    ? ", which is taken as unsigned and becomes %" PRId64
                    : ", which overflows 32 bits and becomes %" PRId64,
                overflow->wrapped);
}

void add_validity(struct text *text, const struct validity *valid)
{
    if (!valid->input)
        text_printf(text, "this is element %" PRId64 "; ", valid->actual);
    text_printf(text, "%s from %" PRId64 " to %" PRId64 " would stay within ",
                valid->input ? valid->input->name : "those", valid->first, valid->last);
    if (valid->bounds == BOUNDS_SHARED)
        text_add(text, "the block's shared memory (");
    else
        text_printf(text, "the %s at 0x%" PRIx64 " (",
                    valid->bounds == BOUNDS_DUMPED ? "dumped range" : "allocation", valid->start);
    text_add_size(text, valid->size);
    text_add(text, ")");
}

struct notes {
    line_taker *take;
    void *context;
    struct text line;
};

static void end_line(struct notes *notes)
{
    if (notes->line.length)
        notes->take(notes->context, &notes->line);
    notes->line = (struct text){0};
}

// Those with a history get a line each, and the rest share one.
static void note_inputs(struct notes *notes, const struct input_list *inputs, const struct input *skipped)
{
    for (size_t i = 0; i < 2 * inputs->count; i++) {
        const struct input *input = inputs->items[i < inputs->count ? i : i - inputs->count];
        if (input == skipped || input_has_history(input) != (i < inputs->count))
            continue;
        text_add(&notes->line, notes->line.length ? ", " : "");
        add_input(&notes->line, input);
        if (i < inputs->count)
            end_line(notes);
    }
    end_line(notes);
}

void origin_notes(const struct origin *origin, line_taker *take, void *context)
{
    struct notes notes = {take, context};
    if (origin->suspect) {
        add_input(&notes.line, origin->suspect);
        add_look(&notes.line, origin->suspect, origin->look);
        end_line(&notes);
    }
    if (origin->overflow.formula)
        add_overflow(&notes.line, &origin->overflow);
    end_line(&notes);
    if (origin->valid.bounds)
        add_validity(&notes.line, &origin->valid);
    end_line(&notes);
    note_inputs(&notes, &origin->inputs, origin->suspect);
}

const char *requirement_sign(const struct requirement *requirement)
{
    static const char *const signs[] = {[MODIFIER_LT] = "<", [MODIFIER_EQ] = "==", [MODIFIER_LE] = "<=",
                                        [MODIFIER_GT] = ">", [MODIFIER_NE] = "!=", [MODIFIER_GE] = ">="};
    return signs[requirement->relation];
}

static void add_side(struct text *text, const struct formula *side)
{
    const struct input *input = formula_input(side);
    if (!number_is_known(side->number))
        add_formula(text, side);
    else if (input)
        add_input_value(text, input);
    else
        text_printf(text, "%" PRId64, side->number.value);
}

void add_requirement(struct text *text, const struct requirement *requirement)
{
    bool has_negative = requirement->left->number.value < 0 || requirement->right->number.value < 0;
    text_add(text, requirement->is_sure ? "failed: " : "one of its tests is ");
    add_side(text, requirement->left);
    text_printf(text, " %s ", requirement_sign(requirement));
    add_side(text, requirement->right);
    text_add(text, requirement->is_unsigned && has_negative ? ", compared without sign" : "");
}

void requirement_notes(const struct requirement *requirement, line_taker *take, void *context)
{
    struct notes notes = {take, context};
    const struct formula *sides[] = {requirement->left, requirement->right};
    const struct input *left = formula_input(requirement->left),
                       *odd = left && look_of_number(left) ? left : NULL;
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        if (number_is_known(sides[i]->number) && !formula_input(sides[i]) && sides[i]->count &&
            sides[i]->products->factor_count) {
            add_formula(&notes.line, sides[i]);
            text_printf(&notes.line, " = %" PRId64, sides[i]->number.value);
            end_line(&notes);
        }
    if (odd) {
        add_input(&notes.line, odd);
        add_look(&notes.line, odd, look_of_number(odd));
        end_line(&notes);
    }
    note_inputs(&notes, &requirement->inputs, odd);
}
