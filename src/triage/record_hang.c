#include "triage/record_hang.h"

#include "compilers/compilers.h"
#include "triage/json_members.h"

static json *exchange_record(const struct exchange *exchange)
{
    json *record = json_record(), *steps = json_list();
    json_set(record, "name", json_text(exchange->name));
    json_set(record, "type", json_text(exchange->type));
    json_set(record, "polls", json_flag(exchange->polls));
    for (const struct awaited_step *one = exchange->steps;
         one && one < exchange->steps + exchange->step_count; one++) {
        json *step = json_record();
        json_set(step, "block", json_count(one->block));
        json_set(step, "wanted", json_decimal((struct optional){true, one->wanted}));
        json_set(step, "seen", json_decimal(one->seen));
        json_set(step, "ordered", json_flag(one->is_ordered));
        json_append(steps, step);
    }
    json_set(record, "steps", steps);
    return record;
}

json *standing_record(const struct standing *standing)
{
    json *record = json_record(), *exchanges = json_list();
    for (size_t i = 0; i < standing->exchange_count; i++)
        json_append(exchanges, exchange_record(&standing->exchanges[i]));
    json_set(record, "exchanges", exchanges);
    json_set(record, "own_work", json_text(own_work_name(standing->own_work)));
    json_set(record, "own_kernel", json_text(standing->own_kernel));
    json_set(record, "own_place", json_text(standing->own_place));
    return record;
}

json *launches_record(const struct launch_tally *tally)
{
    if (!tally->count.present)
        return NULL;
    json *record = json_record(), *kinds = json_list();
    for (size_t i = 0; i < tally->kind_count; i++) {
        json *kind = json_record();
        json_set(kind, "name", json_text(tally->kinds[i].name));
        json_set(kind, "site", json_text(tally->kinds[i].site));
        json_append(kinds, kind);
    }
    json_set(record, "count", json_count(tally->count.value));
    json_set(record, "kinds", kinds);
    json_set(record, "latest", json_text(tally->latest));
    json_set(record, "has_graphs", json_flag(tally->has_graphs));
    return record;
}

static bool take_exchange(json *object, struct arena *arena, struct exchange *exchange)
{
    json *list;
    size_t count = MIN(take_list(object, "steps", &list), (size_t)MOST_STEPS);
    struct awaited_step *steps = ARENA_NEW(arena, struct awaited_step, count + 1);
    for (size_t i = 0; steps && i < count; i++) {
        json *step = json_object_array_get_idx(list, i);
        struct optional block = take_number(step, "block"), wanted = take_decimal(step, "wanted");
        if (!block.present || !wanted.present || (i && block.value <= steps[i - 1].block))
            return false;
        steps[i] = (struct awaited_step){block.value, wanted.value, take_decimal(step, "seen"),
                                         take_flag(step, "ordered")};
    }
    *exchange = (struct exchange){take_text(object, "name", arena), take_text(object, "type", arena),
                                  take_flag(object, "polls"), steps, count};
    return steps && exchange->name;
}

static bool take_standing(json *object, struct arena *arena, struct standing *standing)
{
    json *list;
    size_t count = MIN(take_list(object, "exchanges", &list), (size_t)MOST_EXCHANGES);
    struct exchange *exchanges = ARENA_NEW(arena, struct exchange, count + 1);
    for (size_t i = 0; i < count; i++)
        if (!exchanges || !take_exchange(json_object_array_get_idx(list, i), arena, &exchanges[i]))
            return false;
    *standing = (struct standing){exchanges, count, OWN_NONE, take_text(object, "own_kernel", arena),
                                  take_text(object, "own_place", arena)};
    while (standing->own_work < OWN_WORK_KINDS &&
           !same_text(json_text_at(object, "own_work"), own_work_name(standing->own_work)))
        standing->own_work++;
    return standing->own_work < OWN_WORK_KINDS;
}

static bool take_launches(json *object, struct arena *arena, struct launch_tally *tally)
{
    json *list;
    size_t count = take_list(object, "kinds", &list);
    const char *latest = take_text(object, "latest", arena);
    struct launch_kind *kinds =
        count <= MOST_LAUNCH_KINDS ? ARENA_NEW(arena, struct launch_kind, count + 1) : NULL;
    if (!kinds || !latest)
        return false;
    for (size_t i = 0; i < count; i++) {
        json *kind = json_object_array_get_idx(list, i);
        kinds[i] = (struct launch_kind){take_text(kind, "name", arena), take_text(kind, "site", arena)};
    }
    size_t length = 0;
    while (latest[length] >= 'a' && (size_t)(latest[length] - 'a') < count)
        length++;
    *tally = (struct launch_tally){take_number(object, "count"),   kinds, count, latest, length,
                                   take_flag(object, "has_graphs")};
    return !latest[length] && tally->count.present && length <= tally->count.value;
}

// Version 1 names the kernel of the largest group, and its signature has that kernel's label. A place names a
// device function of NCCL, which is surer.
static const char *old_exchange_name(const struct core_record *record, const char *kernels,
                                     struct arena *arena)
{
    const char *function = record->place ? strstr(record->place, "ncclDevFunc_") : NULL;
    if (function)
        return arena_string(arena, function, strcspn(function, " +,;("));
    size_t length = strcspn(kernels, "|");
    if (length && kernels[length] && !memchr(kernels, ',', strcspn(kernels, "[|")) && !strstr(kernels, "], "))
        return arena_string(arena, kernels, length - 1);
    struct text name = {0};
    add_stable_names(&name, record->kernel ? record->kernel : "??");
    return text_finish(&name, arena);
}

// What the signature and the place of a version 1 record tell: "hang | kernels | activities".
static bool infer_standing(struct arena *arena, struct core_record *record)
{
    const char *loose = record->signature.loose, *activities = strrchr(loose, '|');
    const char *place = record->place ? record->place : "";
    struct standing *standing = &record->standing;
    if (!activities || !starts_with(loose, "hang | "))
        return true;
    bool polls =
        strstr(activities, "polling") && (!strstr(place, "polling shared") ||
                                          strstr(place, "polling global") || strstr(place, "polling memory"));
    bool runs = strstr(activities, "running") || strstr(place, "running ");
    if (!polls && !(runs && record->kernel && launches_collective(record->kernel))) {
        *standing = (struct standing){NULL, 0, runs ? OWN_RUNNING : OWN_STUCK, record->kernel, record->place};
        return true;
    }
    struct exchange exchange = {old_exchange_name(record, loose + strlen("hang | "), arena), NULL, polls};
    *standing = (struct standing){arena_copy(arena, &exchange, 1, sizeof exchange), 1};
    return standing->exchanges && exchange.name;
}

bool record_take_hang(json *object, struct arena *arena, struct core_record *record)
{
    json *standing = json_object_object_get(object, "standing"),
         *launches = json_object_object_get(object, "launches");
    if (record->problem || record->verdict != VERDICT_NO_FAULT)
        return true;
    return (standing ? take_standing(standing, arena, &record->standing) : infer_standing(arena, record)) &&
           (!launches || take_launches(launches, arena, &record->launches));
}
