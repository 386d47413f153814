#include "launch/survey.h"

#include "base/clock.h"
#include "launch/workers.h"
#include "store/unwrap.h"
#include "view/progress.h"
#include "view/triage.h"

#include <sys/utsname.h>

// A worker's state. It ends with the process, so it frees little.
struct reading {
    const struct survey *survey;
    const char *path, *entry;
    struct store *store;
    struct damage damage;
    bool was_cut;
};

static FILE *to_parent;

static void show_life(const char *activity, uint64_t done, uint64_t total)
{
    static double latest;
    (void)activity, (void)done, (void)total;
    if (seconds_now() - latest < 0.05)
        return;
    latest = seconds_now();
    fputc('\n', to_parent);
    fflush(to_parent);
}

static void finish_record(const struct survey *survey, struct core_record *record, struct arena *arena)
{
    struct utsname machine;
    record->node = uname(&machine) == 0 ? arena_printf(arena, "%s", machine.nodename) : NULL;
    record_read_name(record, arena);
    record->host = record->host ? record->host : survey->host;
}

// Consumes `error`.
static void send_record(const struct reading *reading, const struct report *report, failure *error)
{
    struct arena arena = {0};
    struct core_record record = {reading->path, reading->entry, .problem = error ? error->message : NULL};
    if (!error)
        record_fill(&record, report, &arena);
    finish_record(reading->survey, &record, &arena);
    record_write(&record, to_parent);
    fflush(to_parent);
    arena_free(&arena);
    failure_free(error);
}

static void read_core(void *context)
{
    struct reading *reading = context;
    struct core *core = NULL;
    struct program program = {0};
    struct report report = {0};
    failure *error = core_open(reading->store, &reading->damage, show_life, &core);
    if (!error && !(error = program_from_core(&program, core)))
        error = report_make(&program, &report);
    send_record(reading, &report, error);
}

// What a dump that never got going leaves: zeros, or less than a header.
static bool is_stillborn(struct span start)
{
    return start.size == 0 || (start.size < sizeof(Elf64_Ehdr) && start.bytes[0] == ELFMAG0) ||
           (start.bytes[0] == 0 && memcmp(start.bytes, start.bytes + 1, start.size - 1) == 0);
}

static failure *read_entry(void *context, struct entry *entry, bool *is_done)
{
    struct reading *reading = context;
    (void)is_done;
    if (!is_gpu_core(entry->start))
        return is_named_like_core(reading->path) && is_stillborn(entry->start)
                   ? container_identify(entry->start)
                   : NULL;
    reading->entry = entry->name;
    failure *error = entry_store(entry, &reading->store);
    fputc('\n', to_parent);
    // In an archive, the cores after this one must not depend on it.
    if (!error && entry->name)
        error = run_isolated(read_core, reading, reading->survey->patience);
    else if (!error)
        read_core(reading);
    if (error)
        send_record(reading, NULL, error);
    store_close(reading->store);
    *reading = (struct reading){reading->survey, reading->path, .was_cut = error || reading->damage.count};
    return NULL;
}

static void read_file(void *context, size_t task, FILE *lines)
{
    struct reading reading = {context};
    reading.path = reading.survey->found->files.items[task].path;
    to_parent = lines;
    failure *error = unwrap_each(
        reading.path,
        &(struct unwrapping){is_gpu_core, NULL, reading.survey->max_unpacked, show_life, &reading.damage},
        read_entry, &reading);
    if (!error && reading.damage.count)
        error = fail(CUDBGCORE_DAMAGED, "%s", reading.damage.messages[0]);
    if (error && !reading.was_cut &&
        (error->code != CUDBGCORE_NOT_A_CORE || is_named_like_core(reading.path)))
        send_record(&reading, NULL, error);
}

static void keep(const struct survey *survey, const struct core_record *record)
{
    ARRAY_ADD(&survey->triage->records, *record);
    if (survey->echo) {
        clear_progress();
        record_write(record, survey->echo);
        fflush(survey->echo);
    }
}

static void take_loss(void *context, size_t task, const char *reason)
{
    const struct survey *survey = context;
    struct arena *arena = &survey->triage->arena;
    struct core_record record = {survey->found->files.items[task].path,
                                 .problem = arena_printf(arena, "%s", reason)};
    finish_record(survey, &record, arena);
    if (record.problem)
        keep(survey, &record);
}

static void take_line(void *context, size_t task, const char *line)
{
    const struct survey *survey = context;
    struct core_record record;
    failure *error = record_parse(line, &survey->triage->arena, &record);
    if (error)
        take_loss(context, task, error->message);
    else
        keep(survey, &record);
    failure_free(error);
}

failure *survey_run(const struct survey *survey)
{
    failure *error = workers_run(&(struct workload){survey->found->files.count, survey->parallel,
                                                    survey->patience, (void *)survey, read_file, take_line,
                                                    take_loss, show_counted_progress});
    clear_progress();
    return error;
}
