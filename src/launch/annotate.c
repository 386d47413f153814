#include "launch/annotate.h"

#include "base/output_file.h"
#include "core/notes.h"
#include "host/capture.h"
#include "host/process.h"
#include "host/symbolize.h"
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

failure *annotate(const struct arrival *arrival, struct damage *notices)
{
    if (has_notes(arrival->path))
        return NULL;
    const struct participant *process = arrival->process;
    struct process_files files = {text_span(&process->command), text_span(&process->environment),
                                  text_span(&process->maps)};
    struct host_record record = {0};
    if (access(arrival->journal, F_OK) != 0 ||
        damage_absorb(notices, journal_read(arrival->journal, files.maps, &record)))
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

failure *pack_arrival(const struct arrival *arrival)
{
    char path[PATH_MAX + sizeof PACKED_SUFFIX];
    struct damage damage = {0};
    struct output_file file;
    snprintf(path, sizeof path, "%s" PACKED_SUFFIX, arrival->path);
    failure *error = output_file_open(&file, path);
    if (!error)
        error =
            unwrap_one(arrival->path, &(struct unwrapping){is_gpu_core, .damage = &damage}, pack_into, &file);
    if (!error)
        error = damage.count ? fail(CUDBGCORE_DAMAGED, "%s", damage.messages[0]) : output_file_commit(&file);
    if (!error)
        unlink(arrival->path);
    output_file_close(&file);
    return error;
}
