#include "json/comparison.h"

#include "words/comparison.h"
#include "json/hang.h"
#include "json/optional.h"

static json *side_record(const struct compared_core *side)
{
    json *record = json_record();
    json_set(record, "path", json_text(side->path));
    json_set(record, "verdict", json_text(verdict_name(side->diagnosis->verdict)));
    json_set(record, "rank", json_optional(side->rank));
    json_set(record, "threads", json_count(side->diagnosis->census.threads));
    json_set(record, "calls", json_optional(side->calls));
    json_set(record, "collective_launches", json_optional(side->launches.count));
    return record;
}

static json *change_record(const struct comparison *comparison, const struct group_change *change)
{
    json *record = json_record(), *sides = json_list(), *awaited = json_list(), *threads = json_record();
    struct text text = {0};
    for (int side = 0; side < 2; side++) {
        const struct group *group = change->groups[side];
        json_append(sides, group ? group_record(comparison->cores[side].diagnosis->program, group) : NULL);
        json_append(awaited, polled_record(&change->waits[side]));
    }
    for (enum movement movement = 0; movement < MOVEMENTS; movement++)
        json_set(threads, movement_name(movement), json_count(change->threads[movement]));
    add_change(&text, comparison, change);
    json_set(record, "movement", json_text(change->groups[0] ? movement_name(change->most_telling) : "new"));
    json_set(record, "text", json_take_text(&text));
    json_set(record, "threads", threads);
    json_set(record, "awaited", awaited);
    json_set(record, "groups", sides);
    return record;
}

void comparison_json(struct document *document, const struct comparison *comparison)
{
    struct text summary = {0};
    add_outcome(&summary, comparison);
    document_add(document, "outcome", json_text(outcome_name(comparison->outcome)));
    document_add(document, "summary", json_take_text(&summary));
    document_add(document, "one_process", json_flag(comparison->is_one_process));
    document_add(document, "seconds", json_optional(comparison_seconds(comparison)));
    document_add(document, "new_threads", json_count(comparison->new_threads));
    document_begin_list(document, "cores");
    for (int side = 0; side < 2; side++)
        document_add_item(document, side_record(&comparison->cores[side]));
    document_begin_list(document, "changes");
    for (size_t i = 0; i < comparison->changes.count; i++)
        document_add_item(document, change_record(comparison, &comparison->changes.items[i]));
}
