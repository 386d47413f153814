#include "launch/annotate.h"

#include "host/capture.h"
#include "host/symbolize.h"
#include "writer/notes.h"

#include <unistd.h>

failure *annotate(const struct arrival *arrival, struct damage *notices)
{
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
