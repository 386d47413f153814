// Which cores were dumped together. docs/triage.md has the rules.
#include "triage/triage.h"

#include <time.h>

// In seconds. Ranks that wait for a faulted one are dumped when somebody notices, which can take long.
enum { AT_ONCE = 60, LONGEST_PAUSE = 3600, LONGEST_PAUSE_IN_NAMED_JOB = 12 * 3600 };

struct dump {
    const struct core_record *record;
    const char *job;
    time_t time; // 0 when unknown
    bool begins_job;
};

static struct dump dump_of(const struct core_record *record)
{
    struct tm parts = {0};
    bool has_time = record->time && strptime(record->time, "%Y-%m-%dT%H:%M:%SZ", &parts);
    // The ranks of one job may each have had a `run` of their own.
    bool is_named = record->job && !(record->rank.present && starts_with(record->job, "run "));
    return (struct dump){record, is_named ? record->job : NULL, has_time ? timegm(&parts) : 0};
}

static int compare_times(const void *one, const void *other)
{
    const struct dump *a = one, *b = other;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->record, b->record);
}

static int compare_jobs_and_times(const void *one, const void *other)
{
    int order = compare_texts(((const struct dump *)one)->job, ((const struct dump *)other)->job);
    return order ? order : compare_times(one, other);
}

// A core whose notes were lost belongs with one that was dumped at the same moment.
static void borrow_job(struct dump *dump, const struct dump *neighbour)
{
    if (!dump->job && !dump->record->pid.present && dump->time &&
        labs(dump->time - neighbour->time) <= AT_ONCE)
        dump->job = neighbour->job;
}

static time_t pause_before(const struct dump *dump)
{
    return dump[-1].time ? dump->time - dump[-1].time : 0;
}

static struct dump *after_longest_pause(struct dump *first, struct dump *last)
{
    struct dump *longest = last;
    for (struct dump *dump = last; dump > first; dump--)
        longest = pause_before(dump) > pause_before(longest) ? dump : longest;
    return longest;
}

static bool mark_beginnings(struct dump *dumps, size_t count)
{
    struct map by_rank = {0};
    struct dump *beginning = dumps, **earlier = &beginning;
    for (struct dump *dump = dumps; earlier && dump < dumps + count; dump++) {
        if (dump == dumps || !same_text(dump->job, dump[-1].job) ||
            pause_before(dump) > (dump->job ? LONGEST_PAUSE_IN_NAMED_JOB : LONGEST_PAUSE))
            (beginning = dump)->begins_job = true;
        if (!dump->record->rank.present)
            continue;
        // A rank that is dumped again shows that the job was started again in between.
        const uint64_t *rank = &dump->record->rank.value;
        earlier = map_get(&by_rank, rank, sizeof *rank);
        if (earlier && *earlier >= beginning && (*earlier)->time && dump->time - (*earlier)->time > AT_ONCE)
            (beginning = after_longest_pause(*earlier, dump))->begins_job = true;
        earlier = earlier ? earlier : map_put_new(&by_rank, rank, sizeof *rank, sizeof(struct dump *));
        if (earlier)
            *earlier = dump;
    }
    map_free(&by_rank, NULL);
    return earlier != NULL;
}

static bool join(struct job_cores *job, const struct dump *dump)
{
    const struct core_record **slot = job ? ARRAY_PUSH(&job->members) : NULL;
    if (!slot)
        return false;
    *slot = dump->record;
    job->name = dump->job ? dump->job : job->name;
    include_time(&job->first_time, &job->last_time, dump->record->time);
    return true;
}

static int compare_jobs(const void *one, const void *other)
{
    const struct job_cores *a = one, *b = other;
    int order = compare_texts(b->last_time, a->last_time);
    return order ? order : COMPARE(a->members.items[0], b->members.items[0]);
}

static int compare_members(const void *a, const void *b)
{
    return COMPARE(*(const struct core_record *const *)a, *(const struct core_record *const *)b);
}

static bool gather_jobs(struct triage *triage, struct dump *dumps, size_t count)
{
    array_sort(dumps, count, sizeof *dumps, compare_times);
    for (size_t i = 1; i < count; i++)
        borrow_job(&dumps[i], &dumps[i - 1]);
    for (size_t i = count; i > 1; i--)
        borrow_job(&dumps[i - 2], &dumps[i - 1]);
    array_sort(dumps, count, sizeof *dumps, compare_jobs_and_times);
    // Those with neither a job nor a time now come first. They go with the latest job.
    size_t adrift = 0;
    while (adrift < count && !dumps[adrift].job && !dumps[adrift].time)
        adrift++;
    bool ok = mark_beginnings(dumps + adrift, count - adrift);
    struct job_cores *job = NULL;
    for (size_t i = adrift; ok && i < count; i++)
        ok = join(job = dumps[i].begins_job ? ARRAY_PUSH(&triage->jobs) : job, &dumps[i]);
    if (!ok || (triage->jobs.count == 0 && !ARRAY_PUSH(&triage->jobs)))
        return false;
    ARRAY_SORT(&triage->jobs, compare_jobs);
    for (size_t i = 0; ok && i < adrift; i++)
        ok = join(triage->jobs.items, &dumps[i]);
    for (size_t i = 0; i < triage->jobs.count; i++)
        ARRAY_SORT(&triage->jobs.items[i].members, compare_members);
    return ok;
}

bool triage_find_jobs(struct triage *triage)
{
    struct dump *dumps = heap_alloc(triage->records.count + 1, sizeof *dumps);
    size_t count = 0;
    for (size_t i = 0; dumps && i < triage->records.count; i++)
        if (!triage->records.items[i].is_unsearched)
            dumps[count++] = dump_of(&triage->records.items[i]);
    bool ok = dumps && gather_jobs(triage, dumps, count);
    free(dumps);
    return ok;
}
