#include "view/watch/watch.h"

#include "eval/notation.h"
#include "eval/scalars.h"
#include "view/code/frame_text.h"
#include "json/records.h"

enum { SHOWN_VALUES = 10, SHOWN_BREAKERS = 5, WIDEST_VALUE = 44, LISTED = 100 };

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

// "0x7f00 + 4*threadIdx.x + 1024*blockIdx.x"
static void add_formula(struct text *text, const struct watch *watch)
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

static void set_expected(struct text *text, const struct watch *watch, const struct sample *sample)
{
    text_truncate(text, 0);
    add_number(text, watch->type, pattern_predict(&watch->pattern, sample),
               type_resolve(watch->type)->kind == TYPE_POINTER);
}

// The last sample of the range that begins at `first`.
static const struct sample *range_end(const struct watch *watch, const struct sample *first)
{
    while (first->next && !watch->samples.items[first->next].begins_range)
        first++;
    return first;
}

static json *sample_record(const struct watch *watch, size_t index)
{
    json *record = json_record();
    json_set(record, "value", json_text(watch->samples.items[index].outcome->text));
    json_set(record, "thread", thread_record(watch->samples.items[index].id));
    return record;
}

static json *ranges_record(const struct watch *watch, const struct outcome *outcome)
{
    json *list = json_list();
    for (size_t i = 0, next = outcome->first; i < MIN(outcome->ranges, (size_t)LISTED); i++) {
        const struct sample *first = &watch->samples.items[next], *last = range_end(watch, first);
        json *range = json_record();
        json_set(range, "first", thread_record(first->id));
        json_set(range, "last", thread_record(last->id));
        json_append(list, range);
        next = last->next;
    }
    return list;
}

static json *pattern_record(const struct watch *watch)
{
    const struct pattern *pattern = &watch->pattern;
    struct text text = {0};
    json *record = json_record(), *slopes = json_list(), *breakers = json_list();
    add_formula(&text, watch);
    json_set(record, "formula", json_text(text_string(&text)));
    for (int axis = 0; axis < AXES; axis++)
        json_append(slopes, json_real((double)pattern->slopes[axis]));
    for (size_t i = 0; i < MIN(pattern->breakers.count, (size_t)LISTED); i++) {
        json *breaker = sample_record(watch, pattern->breakers.items[i]);
        set_expected(&text, watch, &watch->samples.items[pattern->breakers.items[i]]);
        json_set(breaker, "expected", json_text(text_string(&text)));
        json_append(breakers, breaker);
    }
    json_set(record, "slopes", slopes);
    json_set(record, "threads", json_count(pattern->followers));
    json_set(record, "breaking_threads", json_count(pattern->breakers.count));
    json_set(record, "breakers", breakers);
    text_free(&text);
    return record;
}

static void add_json(struct document *document, const struct watch *watch)
{
    const struct statistics *statistics = &watch->statistics;
    document_add(document, "type", type_record(watch->type));
    document_add(document, "threads", json_count(watch->samples.count));
    document_add(document, "without_value", json_count(watch->samples.count - watch->known));
    document_add(document, "uncertain", json_count(watch->uncertain));
    document_add(document, "minimum",
                 statistics->finite ? sample_record(watch, statistics->minimum.at) : NULL);
    document_add(document, "maximum",
                 statistics->finite ? sample_record(watch, statistics->maximum.at) : NULL);
    document_add(document, "nan", json_count(statistics->nans));
    document_add(document, "infinite", json_count(statistics->infinities));
    document_add(document, "pattern", watch->pattern.is_found ? pattern_record(watch) : NULL);
    document_begin_list(document, "values");
    for (size_t i = 0; i < watch->outcomes.count; i++) {
        const struct outcome *outcome = watch->outcomes.items[i];
        json *record = json_record();
        json_set(record, "value", outcome->state == KNOWN ? json_text(outcome->text) : NULL);
        json_set(record, "state", json_text(reading_state_name(outcome->state)));
        json_set(record, "threads", json_count(outcome->threads));
        if (outcome->state == EVALUATION_FAILED)
            json_set(record, "problem", json_text(outcome->text));
        if (i < LISTED)
            json_set(record, "ranges", ranges_record(watch, outcome));
        document_add_item(document, record);
    }
}

static void put_threads_of(struct screen *screen, const struct watch *watch, const struct outcome *outcome)
{
    const struct sample *first = &watch->samples.items[outcome->first], *last = range_end(watch, first);
    put(screen, "%s", thread_phrase(first->id).text);
    if (last->id.warp->block != first->id.warp->block)
        put(screen, " to %s", thread_phrase(last->id).text);
    else if (last != first)
        put(screen, " to " XYZ_FORMAT, XYZ(last->id.thread));
    if (outcome->ranges > 1)
        put(screen, ", and %s more", count_phrase(outcome->threads - (uint64_t)(last - first) - 1).text);
}

static void put_outcome(struct screen *screen, const struct watch *watch, const struct outcome *outcome,
                        size_t value_width)
{
    put(screen, "%9s  ", count_phrase(outcome->threads).text);
    size_t start = screen->column;
    if (outcome->state == KNOWN)
        put(screen, "%s%s", outcome->text, outcome->uncertain ? " (uncertain)" : "");
    else
        put_styled(screen, STYLE_FAINT, "<%s>",
                   outcome->text                    ? outcome->text
                   : outcome->state == OUT_OF_SCOPE ? "not in scope"
                                                    : availability_words(outcome->state));
    screen_pad(screen, MAX(start + value_width, screen->column) + 2);
    put_threads_of(screen, watch, outcome);
    screen_break(screen);
}

static void put_outcomes(struct screen *screen, const struct watch *watch, size_t most)
{
    size_t width = strlen("<optimized out>"), shown = 0, left_out = 0;
    for (size_t i = 0; i < MIN(watch->outcomes.count, most); i++)
        width =
            MAX(width,
                watch->outcomes.items[i]->text ? strnlen(watch->outcomes.items[i]->text, WIDEST_VALUE) : 0);
    put_styled(screen, STYLE_STRONG, "%9s  %-*s  Where", "Threads", (int)width, "Value");
    screen_break(screen);
    for (size_t i = 0; i < watch->outcomes.count; i++)
        if (watch->outcomes.items[i]->state != KNOWN || shown++ < most)
            put_outcome(screen, watch, watch->outcomes.items[i], width);
        else
            left_out++;
    if (left_out) {
        put(screen, "%9s  and %s; --all lists them", "", counted(left_out, "more value").text);
        screen_break(screen);
    }
}

static void put_sample(struct screen *screen, const char *label, const struct sample *sample)
{
    screen_label(screen, label);
    put(screen, "%s in %s", sample->outcome->text, thread_phrase(sample->id).text);
    screen_break(screen);
}

static void put_specials(struct screen *screen, const char *label, uint64_t count, const struct sample *first)
{
    if (!count)
        return;
    screen_label(screen, label);
    put_styled(screen, STYLE_ALARM, "%s", counted(count, "thread").text);
    put(screen, "; first is %s", thread_phrase(first->id).text);
    screen_break(screen);
}

static void put_pattern(struct screen *screen, const struct watch *watch)
{
    const struct pattern *pattern = &watch->pattern;
    struct text text = {0};
    add_formula(&text, watch);
    screen_label(screen, "Pattern");
    put(screen, "%s, in %s%s", text_string(&text), pattern->breakers.count ? "" : "all ",
        counted(pattern->followers, "thread").text);
    if (pattern->breakers.count)
        put_styled(screen, STYLE_ALARM, "; %s break%s it:", count_phrase(pattern->breakers.count).text,
                   pattern->breakers.count == 1 ? "s" : "");
    screen_break(screen);
    for (size_t i = 0; i < MIN(pattern->breakers.count, (size_t)SHOWN_BREAKERS); i++) {
        const struct sample *sample = &watch->samples.items[pattern->breakers.items[i]];
        set_expected(&text, watch, sample);
        screen_label(screen, "");
        put(screen, "%s has %s, not %s", thread_phrase(sample->id).text, sample->outcome->text,
            text_string(&text));
        screen_break(screen);
    }
    text_free(&text);
}

void show_watch(struct output *output, const char *expression, const struct watch *watch, bool all)
{
    struct screen *screen = &output->screen;
    const struct statistics *statistics = &watch->statistics;
    const struct sample *samples = watch->samples.items;
    if (output->is_json) {
        add_json(&output->document, watch);
        return;
    }
    size_t distinct = 0;
    for (size_t i = 0; i < watch->outcomes.count; i++)
        distinct += watch->outcomes.items[i]->state == KNOWN;
    put_styled(screen, STYLE_STRONG, "%s", expression);
    put(screen, ": %s in %s", counted(distinct, "distinct value").text, counted(watch->known, "thread").text);
    if (watch->known < watch->samples.count)
        put(screen, "; none in %s more", count_phrase(watch->samples.count - watch->known).text);
    screen_break(screen);
    if (watch->samples.count == 0)
        return;
    if (watch->pattern.is_found)
        put_pattern(screen, watch);
    if (statistics->finite && distinct > 1) {
        put_sample(screen, "Minimum", &samples[statistics->minimum.at]);
        put_sample(screen, "Maximum", &samples[statistics->maximum.at]);
    }
    put_specials(screen, "NaN", statistics->nans, &samples[statistics->first_nan]);
    put_specials(screen, "Infinite", statistics->infinities, &samples[statistics->first_infinity]);
    screen_break(screen);
    put_outcomes(screen, watch, all ? SIZE_MAX : SHOWN_VALUES);
}
