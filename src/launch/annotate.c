#include "launch/annotate.h"

#include "base/output_file.h"
#include "core/notes.h"
#include "host/capture.h"
#include "host/process.h"
#include "host/symbolize.h"
#include "launch/dump.h"
#include "store/pack.h"
#include "writer/notes.h"

#include <unistd.h>

// As a collector's core does, unless its work was cut short.
static bool has_notes(const char *path)
{
    struct damage damage = {0};
    struct store *store = NULL;
    struct core *core = NULL;
    bool found = !damage_absorb(&damage, store_open(path, &store)) &&
                 !damage_absorb(&damage, core_open(store, &damage, NULL, &core)) &&
                 core->coverage.origin == ORIGIN_COLLECTED && core_host_record(core);
    core_close(core);
    store_close(store);
    return found;
}

failure *annotate(const struct arrival *arrival, const struct participant *process, struct damage *notices)
{
    if (has_notes(arrival->path))
        return NULL;
    char journal[64];
    snprintf(journal, sizeof journal, "/proc/self/fd/%d", process->journal);
    struct process_files files = {text_span(&process->command), text_span(&process->environment),
                                  text_span(&process->maps)};
    struct host_record record = {0};
    if (process->journal < 0 || damage_absorb(notices, journal_read(journal, files.maps, &record)))
        process_describe((uint32_t)process->pid, process->host, files, &record);
    host_symbolize(&record);
    struct cudbgcore_writer *writer = NULL;
    failure *error = cudbgcore_writer_append(arrival->path, &writer);
    if (!error)
        error = writer_add_host_record(writer, &record);
    if (!error)
        error = cudbgcore_writer_finish(writer);
    cudbgcore_writer_destroy(writer);
    host_record_free(&record);
    return error;
}

static failure *pack_into(void *context, struct entry *entry, bool *is_done)
{
    (void)is_done;
    struct output_file *file = context;
    failure *error = container_identify(entry->start);
    return error ? error : pack_entry(entry, file->stream, file->path, NULL, &(uint64_t){0});
}

static failure *copy_into(void *context, struct entry *entry, bool *is_done)
{
    (void)is_done;
    struct output_file *file = context;
    return entry_copy(entry, file->stream, true, file->path);
}

static failure *convert(const struct arrival *arrival, const char *old_suffix, const char *new_suffix,
                        entry_visitor *write)
{
    char from[PATH_MAX + sizeof PACKED_SUFFIX], to[sizeof from];
    struct damage damage = {0};
    struct output_file file;
    snprintf(from, sizeof from, "%s%s", arrival->path, old_suffix);
    snprintf(to, sizeof to, "%s%s", arrival->path, new_suffix);
    failure *error = output_file_open(&file, to);
    if (!error)
        error = unwrap_one(from, &(struct unwrapping){is_gpu_core, .damage = &damage}, write, &file);
    if (!error)
        error = damage.count ? fail(CUDBGCORE_DAMAGED, "%s", damage.messages[0]) : output_file_commit(&file);
    if (!error)
        unlink(from);
    output_file_close(&file);
    return error;
}

failure *expand_arrival(const struct arrival *arrival)
{
    return convert(arrival, GZIP_SUFFIX, "", copy_into);
}

failure *pack_arrival(const struct arrival *arrival)
{
    return convert(arrival, "", PACKED_SUFFIX, pack_into);
}
