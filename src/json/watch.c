#include "json/watch.h"

#include "words/watch.h"
#include "json/records.h"

enum { LISTED = 100 };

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
    add_pattern(&text, watch);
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

void watch_json(struct document *document, const struct watch *watch)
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
