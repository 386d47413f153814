// Cores with one loose signature, and what is said of them all.
#include "triage/triage.h"

#include "base/phrase.h"
#include "json/document.h"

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
    return 4 * !record->warning + 2 * record->has_lines + (record->signature_version >= SIGNATURE_VERSION);
}

static int compare_other_faults(const void *one, const void *other)
{
    const struct other_fault *a = one, *b = other;
    int order = strcmp(a->signature.loose, b->signature.loose);
    order = order ? order : COMPARE(a->is_known, b->is_known);
    return order ? order : strcmp(a->signature.exact, b->signature.exact);
}

static bool is_known(const struct triage *triage, struct signature signature)
{
    return triage_knows(triage, signature.loose) || triage_knows(triage, signature.exact);
}

// A known fault must not hide a new one in the same core.
static bool check_signatures(struct triage *triage, struct bucket *bucket)
{
    const char *loose = bucket->example->signature.loose;
    bool is_listed = triage_knows(triage, loose), own_are_known = true;
    for (size_t i = 0; i < bucket->members.count; i++) {
        const struct core_record *record = bucket->members.items[i];
        own_are_known = own_are_known && (is_listed || triage_knows(triage, record->signature.exact));
        for (size_t j = 0; j < record->other_count; j++) {
            struct signature other = record->other_signatures[j];
            if (same_text(other.loose, loose))
                own_are_known = own_are_known && is_known(triage, other);
            else if (ARRAY_PUSH(&bucket->other_faults))
                bucket->other_faults.items[bucket->other_faults.count - 1] =
                    (struct other_fault){other, record->signature_version, is_known(triage, other)};
            else
                return false;
        }
    }
    if (triage->has_known && !own_are_known)
        ARRAY_ADD(&triage->new_signatures, loose);
    bucket->is_known = own_are_known;
    struct other_fault *others = bucket->other_faults.items;
    size_t kept = 0;
    ARRAY_SORT(&bucket->other_faults, compare_other_faults);
    for (size_t i = 0; i < bucket->other_faults.count; i++) {
        if (kept && same_text(others[kept - 1].signature.loose, others[i].signature.loose))
            continue;
        others[kept++] = others[i];
        bucket->is_known &= others[i].is_known;
        if (triage->has_known && !others[i].is_known)
            ARRAY_ADD(&triage->new_signatures, others[i].signature.loose);
    }
    bucket->other_faults.count = kept;
    return true;
}

static void describe(struct triage *triage, struct bucket *bucket)
{
    for (size_t i = 0; i < bucket->members.count; i++) {
        const struct core_record *record = bucket->members.items[i];
        if (merit(record) > merit(bucket->example))
            bucket->example = record;
        include_time(&bucket->first_time, &bucket->last_time, record->time);
        ARRAY_ADD(&bucket->hosts, record->host);
        if (record->gpu_pci)
            ARRAY_ADD(&bucket->gpus,
                      arena_printf(&triage->arena, "%s at %s%s%s",
                                   record->gpu_name ? record->gpu_name : "GPU", record->gpu_pci,
                                   record->host ? " on " : "", record->host ? record->host : ""));
    }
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
    const char *key = record->signature.loose;
    size_t *number = map_get(numbers, key, strlen(key));
    if (!number && (number = map_put_new(numbers, key, strlen(key), sizeof *number))) {
        *number = triage->buckets.count;
        ARRAY_ADD(&triage->buckets, ((struct bucket){.example = record}));
    }
    const struct core_record **slot = number && *number < triage->buckets.count
                                          ? ARRAY_PUSH(&triage->buckets.items[*number].members)
                                          : NULL;
    if (slot)
        *slot = record;
    return slot != NULL;
}

static void write_headline(struct triage *triage)
{
    struct text text = {0};
    size_t readable = triage->records.count - triage->unreadable.count;
    if (triage->cores == 0) {
        text_add(&text, "No GPU core was found");
    } else if (readable == 0) {
        text_printf(&text, "No verdict from %s", counted(triage->cores, "core").text);
    } else {
        text_add(&text, triage->faulted ? "A fault in " : "No fault in ");
        text_add_count(&text, triage->faulted ? triage->faulted : readable);
        text_printf(&text, " of %s, with %s", counted(triage->cores, "core").text,
                    counted(triage->buckets.count, "signature").text);
    }
    if (triage->has_known && triage->buckets.count)
        text_printf(&text, " (%zu new)", triage->new_signatures.count);
    if (triage->unsearched)
        text_printf(&text, "; %s could not be searched", counted(triage->unsearched, "place").text);
    triage->headline = text_finish(&text, &triage->arena);
}

failure *triage_conclude(struct triage *triage)
{
    struct map numbers = {0};
    bool ok = triage_drop_repeats(triage);
    for (size_t i = 0; ok && i < triage->records.count; i++) {
        const struct core_record *record = &triage->records.items[i];
        triage->faulted += record_has_fault(record);
        triage->unsearched += record->is_unsearched;
        triage->damaged += record->problem || record->warning;
        triage->rank_sources |= record->rank.present ? 1U << record->rank_source : 0;
        if (record->problem)
            ARRAY_ADD(&triage->unreadable, record);
        else
            ok = file_record(triage, &numbers, record);
    }
    map_free(&numbers, NULL);
    for (size_t i = 0; ok && i < triage->buckets.count; i++) {
        describe(triage, &triage->buckets.items[i]);
        ok = check_signatures(triage, &triage->buckets.items[i]);
    }
    if (!ok || !triage_find_jobs(triage))
        return fail_memory();
    triage->cores = triage->records.count - triage->unsearched;
    make_distinct(&triage->new_signatures);
    ARRAY_SORT(&triage->buckets, compare_buckets);
    write_headline(triage);
    triage_find_suspects(triage);
    return unless_out_of_memory(NULL);
}

void triage_free(struct triage *triage)
{
    for (size_t i = 0; i < triage->buckets.count; i++) {
        free(triage->buckets.items[i].members.items);
        free(triage->buckets.items[i].hosts.items);
        free(triage->buckets.items[i].gpus.items);
        free(triage->buckets.items[i].other_faults.items);
    }
    for (struct job_cores *job = triage->jobs.items; job && job < triage->jobs.items + triage->jobs.count;
         job++) {
        for (size_t i = 0; i < job->camps.count; i++)
            free(job->camps.items[i].members.items);
        free(job->camps.items);
        free(job->members.items);
    }
    map_free(&triage->collectives, NULL);
    map_free(&triage->spellings, NULL);
    if (triage->tokener)
        json_tokener_free(triage->tokener);
    free(triage->jobs.items);
    free(triage->new_signatures.items);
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
