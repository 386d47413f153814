#include "launch/read_many.h"
#include "base/clock.h"
#include "gpu_core.h"
#include "launch/workers.h"
#include "session/session.h"
#include "store/file.h"
#include "store/unwrap.h"
#include "triage/leftovers.h"
#include "triage/record.h"
#include "triage/stored.h"
#include "view/progress.h"

#include <errno.h>
#include <sys/utsname.h>
#include <unistd.h>

// A worker's state, for one file.
struct reading {
    const struct file_batch *batch;
    const char *path, *entry;
    struct session session;
    bool is_in_core, is_one_core, is_sound;
};

// The parent's.
struct tally {
    const struct file_batch *batch;
    struct leftovers leftovers;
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

// Consumes `error`.
static void send_record(const struct reading *reading, const struct diagnosis *diagnosis, failure *error)
{
    struct arena arena = {0};
    struct core_record record = {reading->path, reading->entry, .problem = error ? error->message : NULL};
    if (!error)
        record_fill(&record, diagnosis, &arena);
    record_write(&record, to_parent);
    worker_check_memory();
    // A lone core's record waits until all is freed: a crash in that must not give the core two records.
    if (reading->entry)
        fflush(to_parent);
    arena_free(&arena);
    failure_free(error);
}

static void read_core(void *context)
{
    struct reading *reading = context;

    struct diagnosis diagnosis = {0};
    failure *error = session_read_store(&reading->session, show_life);
    if (!error)
        error = session_diagnose(&reading->session, &diagnosis);
    failure *change = store_check(reading->session.store);
    reading->is_sound = !reading->entry && !error && !change && reading->session.damage.count == 0;
    send_record(reading, &diagnosis, change ? change : error);
    if (reading->is_sound) {
        diagnosis_free(&diagnosis);
        session_close(&reading->session);
        reading->session.store = NULL;
    }
}

// A line that begins with a bracket: the members of a leftover, but for its path.
static void send_leftover(enum leftover_kind kind, const char *entry, const char *target, const char *problem)
{
    json *list = json_list();
    json_append(list, json_count(kind));
    json_append(list, json_text(entry));
    json_append(list, json_text(target));
    json_append(list, json_text(problem));
    const char *line = json_spelling(list);
    worker_check_memory();
    fprintf(to_parent, "%s\n", line);
    json_object_put(list);
}

static bool is_host_file(struct span start)
{
    Elf64_Ehdr header = {0};
    memcpy(&header, start.bytes, MIN(start.size, sizeof header));
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_OSABI] != GPU_CORE_OSABI &&
           header.e_machine != EM_NONE && header.e_machine != GPU_MACHINE;
}

static enum leftover_kind kind_of(const struct entry *entry)
{
    if (entry->kind != ENTRY_FILE)
        return entry->kind == ENTRY_ARCHIVE     ? LEFT_ARCHIVE
               : entry->kind == ENTRY_HARD_LINK ? LEFT_HARD_LINK
                                                : LEFT_SYMBOLIC_LINK;
    if (is_host_file(entry->start))
        return LEFT_HOST_FILE;
    return entry->is_decompressed && entry->start.size ? LEFT_DECOMPRESSED : LEFT_FILE;
}

static void pass_over(void *context, const struct entry *entry)
{
    const struct reading *reading = context;
    if (reading->batch->seeks_records && records_sign_in(entry->start) != NO_RECORDS) {
        send_leftover(LEFT_SEALED, entry->name, NULL,
                      "it holds records of triage; unpack it, save it as UTF-8, and name it after --merge");
        return;
    }
    failure *error =
        entry->target
            ? fail(CUDBGCORE_NOT_FOUND, "it is a link to %s, which is no core in the archive", entry->target)
        : entry_problem(entry) ? failure_copy(entry_problem(entry))
                               : container_identify(entry->start);
    send_leftover(kind_of(entry), entry->name, entry->target, error->message);
    failure_free(error);
}

static failure *read_entry(void *context, struct entry *entry, bool *is_done)
{
    struct reading *reading = context;
    (void)is_done;
    if (!is_gpu_core(entry->start)) {
        pass_over(reading, entry);
        return NULL;
    }
    *reading = (struct reading){reading->batch, reading->path, entry->name, .is_in_core = true};
    failure *error = entry_store(entry, &reading->session.store);
    fputc('\n', to_parent);
    // In an archive, the cores after this one must not depend on it.
    if (!error && entry->name)
        error = run_isolated(read_core, reading, reading->batch->patience);
    else if (!error)
        read_core(reading);
    if (error)
        send_record(reading, NULL, error);
    store_close(reading->session.store);
    *reading = (struct reading){reading->batch, reading->path, .is_one_core = !entry->name,
                                .is_sound = reading->is_sound};
    return NULL;
}

// Why the file as a whole could not be read.
static void send_failure(const struct reading *reading, const failure *error)
{
    char target[PATH_MAX] = "";
    bool is_missing = !same_text(reading->path, "-") && access(reading->path, F_OK) != 0 && errno != EACCES;
    if (is_missing && readlink(reading->path, target, sizeof target - 1) > 0)
        error = fail(CUDBGCORE_NOT_FOUND, "it is a link to %s, which does not exist", target);
    send_leftover(is_missing                                                          ? LEFT_SYMBOLIC_LINK
                  : error->code == CUDBGCORE_NOT_A_CORE                               ? LEFT_FILE
                  : error->code == CUDBGCORE_IO || error->code == CUDBGCORE_NO_MEMORY ? LEFT_SEALED
                                                                                      : LEFT_ARCHIVE,
                  NULL, NULL, error->message);
}

static void abandon_file(void *context, failure *error)
{
    const struct reading *reading = context;
    if (reading->is_in_core)
        send_record(reading, NULL, failure_copy(error));
    if (!reading->is_in_core || reading->entry)
        send_failure(reading, error);
    _exit(fflush(to_parent) != 0);
}

// After anything but one sound core, the next file gets a new process.
static bool read_file(void *context, size_t task, FILE *lines)
{
    struct reading reading = {((struct tally *)context)->batch};
    reading.path = reading.batch->found->files.items[task].path;
    to_parent = lines;
    files_allow_mapping(abandon_file, &reading);
    struct unwrapping how = {
        is_gpu_core, NULL, reading.batch->max_unpacked, show_life, &reading.session.damage, pass_over};
    failure *error = unwrap_each(reading.path, &how, read_entry, &reading);
    if (error && !reading.is_one_core)
        send_failure(&reading, error);
    return reading.is_sound && !error;
}

static void keep(void *context, const struct core_record *found)
{
    struct tally *tally = context;
    const struct file_batch *batch = tally->batch;
    struct arena *arena = &batch->triage->arena;
    struct core_record *record = ARRAY_PUSH(&batch->triage->records);
    struct utsname machine;
    if (!record)
        return;
    *record = *found;
    record->node = uname(&machine) == 0 ? arena_printf(arena, "%s", machine.nodename) : NULL;
    record_read_name(record, arena);
    record->host = record->host ? record->host : batch->host;
    if (batch->echo) {
        clear_progress();
        record_write(record, batch->echo);
        fflush(batch->echo);
    }
}

static void take_loss(void *context, size_t task, const char *reason)
{
    const struct file_batch *batch = ((struct tally *)context)->batch;
    const char *problem = arena_printf(&batch->triage->arena, "%s", reason);
    if (problem)
        keep(context, &(struct core_record){batch->found->files.items[task].path, .problem = problem});
}

static const char *take_item(json *list, size_t index, struct arena *arena)
{
    const char *text = json_object_get_string(json_object_array_get_idx(list, index));
    return text ? arena_printf(arena, "%s", text) : NULL;
}

static failure *take_leftover(struct tally *tally, const char *path, const char *line)
{
    struct arena *arena = &tally->batch->triage->arena;
    struct json_tokener *tokener = json_tokener_new();
    if (!tokener)
        return fail_memory();
    json *list = json_parse(tokener, line, -1);
    json_tokener_free(tokener);
    struct leftover *other = list ? ARRAY_PUSH(&tally->leftovers.others) : NULL;
    if (other)
        *other = (struct leftover){
            (enum leftover_kind)json_object_get_int(json_object_array_get_idx(list, 0)), path,
            take_item(list, 1, arena), take_item(list, 2, arena), take_item(list, 3, arena)};
    json_object_put(list);
    return other ? NULL : fail_memory();
}

static failure *take_record(struct tally *tally, const char *line)
{
    struct core_record record;
    failure *error = record_parse(line, tally->batch->triage, &record);
    if (error)
        return error;
    ARRAY_ADD(&tally->leftovers.cores, record);
    keep(tally, &record);
    return NULL;
}

static void take_line(void *context, size_t task, const char *line)
{
    struct tally *tally = context;
    failure *error = *line == '[' ? take_leftover(tally, tally->batch->found->files.items[task].path, line)
                                  : take_record(tally, line);
    if (error)
        take_loss(context, task, error->message);
    failure_free(error);
}

failure *read_many(const struct file_batch *batch)
{
    struct tally tally = {batch};
    failure *error =
        workers_run(&(struct workload){batch->found->files.count, batch->parallel, batch->patience, &tally,
                                       read_file, take_line, take_loss, show_counted_progress});
    if (!error)
        error = leftovers_judge(&tally.leftovers, &batch->triage->arena, keep, &tally);
    clear_progress();
    free(tally.leftovers.others.items);
    free(tally.leftovers.cores.items);
    return unless_out_of_memory(error);
}
