#include "host/pair.h"

#include "core/notes.h"

#define MISMATCH "it is not of the same process as the GPU core: "

// A GPU core has no pid of its own, only the thread that made each context and launched each grid.
static failure *check_threads(const struct core *core, const struct host_core *host)
{
    for (size_t i = 0; i < host->threads.count; i++) {
        uint32_t id = host->threads.items[i].id;
        for (size_t j = 0; j < core->contexts.count; j++)
            if (core->contexts.items[j].row.host_thread == id)
                return NULL;
        for (size_t j = 0; j < core->grids.count; j++)
            if (core->grids.items[j]->row.host_thread == id)
                return NULL;
    }
    return fail(CUDBGCORE_INVALID, MISMATCH "none of its threads made a context or launched a kernel there");
}

static failure *check_process(const struct host_record *notes, const struct host_core *host)
{
    if (notes->process.items->pid != host->pid)
        return fail(CUDBGCORE_INVALID, MISMATCH "its pid is %" PRIu32 ", and the GPU core's is %" PRIu32,
                    host->pid, notes->process.items->pid);
    // Containers use the same pids again and again, but the program is loaded elsewhere each time.
    if (notes->modules.count == 0 || host->images.count == 0)
        return NULL;
    const struct host_module_row *program = notes->modules.items;
    const struct host_module_row *found =
        host_module(&host->record, host_core_image_at(host, program->start));
    if (!found || found->start != program->start ||
        !same_text(host_build_id(&host->record, found), host_build_id(notes, program)))
        return fail(CUDBGCORE_INVALID,
                    MISMATCH "it has the same pid, but another program or another run of it");
    return NULL;
}

failure *host_core_pair(const char *path, struct unwrapping how, struct core *core, struct host_core *host)
{
    const struct host_record *notes = core_host_record(core);
    failure *error = host_core_open(path, how, notes, core->damage, host);
    if (!error)
        error = notes ? check_process(notes, host) : check_threads(core, host);
    if (!error)
        core->host_memory = (struct host_memory){host_core_read, host};
    return fail_within(error, path);
}
