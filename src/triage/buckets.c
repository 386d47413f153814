#include "triage/triage.h"

#include <ctype.h>

static int compare_texts(const char *a, const char *b)
{
    return a && b ? strverscmp(a, b) : COMPARE(a != NULL, b != NULL);
}

static int compare_identities(const void *one, const void *other)
{
    const struct core_record *a = one, *b = other;
    const char *left[] = {a->host, a->path, a->entry, a->time, a->signature.exact, a->host ? NULL : a->node};
    const char *right[] = {b->host, b->path, b->entry, b->time, b->signature.exact, b->host ? NULL : b->node};
    int order = a->rank.present != b->rank.present ? COMPARE(b->rank.present, a->rank.present)
                                                   : COMPARE(a->rank.value, b->rank.value);
    for (size_t i = 0; !order && i < COUNT_OF(left); i++)
        order = compare_texts(left[i], right[i]);
    return order ? order : COMPARE(a->pid.value, b->pid.value);
}

// On a shared file system, every node reports every core.
static void drop_repeats(struct triage *triage)
{
    size_t kept = 0;
    struct core_record *records = triage->records.items;
    for (size_t i = 0; i < triage->records.count; i++)
        if (kept == 0 || compare_identities(&records[kept - 1], &records[i]) != 0)
            records[kept++] = records[i];
    triage->repeated = triage->records.count - kept;
    triage->records.count = kept;
}

static void set_known_key(struct text *key, const char *signature)
{
    text_truncate(key, 0);
    for (; signature && *signature; signature++)
        text_append(key, signature, !isspace((unsigned char)*signature));
}

void triage_add_known(struct triage *triage, const char *signature)
{
    struct text key = {0};
    set_known_key(&key, signature);
    if (key.length && !map_get(&triage->known, key.bytes, key.length))
        map_put(&triage->known, key.bytes, key.length, triage);
    text_free(&key);
}

static bool is_known(const struct triage *triage, const char *signature)
{
    struct text key = {0};
    set_known_key(&key, signature);
    bool found = map_get(&triage->known, text_string(&key), key.length) != NULL;
    text_free(&key);
    return found;
}

static int compare_names(const void *a, const void *b)
{
    return compare_texts(*(const char *const *)a, *(const char *const *)b);
}

static void make_distinct(name_list *names)
{
    size_t kept = 0;
    ARRAY_SORT(names, compare_names);
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i] && (kept == 0 || !same_text(names->items[kept - 1], names->items[i])))
            names->items[kept++] = names->items[i];
    names->count = kept;
}

static int merit(const struct core_record *record)
{
    return 2 * !record->warning + record->has_lines;
}

static void describe(struct triage *triage, struct bucket *bucket)
{
    bool all_known = triage->has_known;
    for (size_t i = 0; i < bucket->members.count; i++) {
        const struct core_record *record = bucket->members.items[i];
        if (merit(record) > merit(bucket->example))
            bucket->example = record;
        if (record->time && (!bucket->first_time || strcmp(record->time, bucket->first_time) < 0))
            bucket->first_time = record->time;
        if (record->time && (!bucket->last_time || strcmp(record->time, bucket->last_time) > 0))
            bucket->last_time = record->time;
        all_known = all_known && is_known(triage, record->signature.exact);
        ARRAY_ADD(&bucket->hosts, record->host);
        if (record->gpu_pci)
            ARRAY_ADD(&bucket->gpus,
                      arena_printf(&triage->arena, "%s at %s%s%s",
                                   record->gpu_name ? record->gpu_name : "GPU", record->gpu_pci,
                                   record->host ? " on " : "", record->host ? record->host : ""));
    }
    bucket->is_known = all_known || is_known(triage, bucket->example->signature.loose);
    make_distinct(&bucket->hosts);
    make_distinct(&bucket->gpus);
}

static int compare_buckets(const void *left, const void *right)
{
    const struct bucket *a = left, *b = right;
    if (a->members.count != b->members.count)
        return COMPARE(b->members.count, a->members.count);
    return a->example->verdict != b->example->verdict ? COMPARE(a->example->verdict, b->example->verdict)
                                                      : COMPARE(a->members.items[0], b->members.items[0]);
}

static bool file_record(struct triage *triage, struct map *numbers, const struct core_record *record)
{
    struct text key = {0};
    text_printf(&key, "%" PRIu64 " %s", record->signature_version, record->signature.loose);
    size_t *number = map_get(numbers, text_string(&key), key.length);
    if (!number && (number = map_put_new(numbers, text_string(&key), key.length, sizeof *number))) {
        *number = triage->buckets.count;
        ARRAY_ADD(&triage->buckets, ((struct bucket){.example = record}));
    }
    text_free(&key);
    const struct core_record **slot = number && *number < triage->buckets.count
                                          ? ARRAY_PUSH(&triage->buckets.items[*number].members)
                                          : NULL;
    if (slot)
        *slot = record;
    return slot != NULL;
}

failure *triage_conclude(struct triage *triage)
{
    struct map numbers = {0};
    bool ok = true;
    ARRAY_SORT(&triage->records, compare_identities);
    drop_repeats(triage);
    for (size_t i = 0; ok && i < triage->records.count; i++) {
        const struct core_record *record = &triage->records.items[i];
        triage->faulted += record_has_fault(record);
        triage->damaged += record->problem || record->warning;
        triage->rank_sources |= record->rank.present ? 1U << record->rank_source : 0;
        if (record->problem)
            ARRAY_ADD(&triage->unreadable, record);
        else
            ok = file_record(triage, &numbers, record);
    }
    map_free(&numbers, NULL);
    if (!ok)
        return fail_memory();
    for (size_t i = 0; i < triage->buckets.count; i++)
        describe(triage, &triage->buckets.items[i]);
    ARRAY_SORT(&triage->buckets, compare_buckets);
    triage_find_suspects(triage);
    return triage->arena.exhausted ? fail_memory() : NULL;
}

void triage_free(struct triage *triage)
{
    for (size_t i = 0; i < triage->buckets.count; i++) {
        free(triage->buckets.items[i].members.items);
        free(triage->buckets.items[i].hosts.items);
        free(triage->buckets.items[i].gpus.items);
    }
    free(triage->buckets.items);
    free(triage->records.items);
    free(triage->unreadable.items);
    free(triage->suspects.items);
    map_free(&triage->known, NULL);
    arena_free(&triage->arena);
}

// The records are in the order of their ranks, and those without one come last.
void add_ranks(struct text *text, const struct core_record *const *records, size_t count)
{
    enum { MOST_RUNS = 12 };
    size_t total = count;
    while (count && !records[count - 1]->rank.present)
        count--;
    if (count)
        text_add(text, records[0]->rank.value == records[count - 1]->rank.value ? "rank " : "ranks ");
    for (size_t first = 0, last, runs = 0; first < count; first = last + 1) {
        if (runs++ == MOST_RUNS) {
            text_add(text, ", ...");
            break;
        }
        for (last = first;
             last + 1 < count && records[last + 1]->rank.value - records[last]->rank.value <= 1;)
            last++;
        text_printf(text, "%s%" PRIu64, first ? ", " : "", records[first]->rank.value);
        if (records[last]->rank.value != records[first]->rank.value)
            text_printf(text, "-%" PRIu64, records[last]->rank.value);
    }
    if (count && count < total)
        text_printf(text, ", and %zu without a rank", total - count);
}
