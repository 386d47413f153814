#include "eval/launch_calls.h"

#include "core/notes.h"

struct search {
    const struct host_record *record;
    const struct grid *grid;
    const struct names *kernel;
    uint8_t parameters[LEADING_PARAMETER_BYTES];
    size_t parameter_size;
};

static bool may_name_the_kernel(const struct search *search, const struct api_call_row *call)
{
    const char *name = host_string(search->record, call->kernel);
    return !name || !search->kernel || same_text(name, search->kernel->mangled);
}

static bool may_be_the_grid(const struct search *search, const struct api_call_row *call)
{
    if ((call->kind != API_LAUNCH && call->kind != API_LAUNCH_GRAPH) || call->flags & CALL_CAPTURED ||
        call_has_finished(search->record, call))
        return false;
    // A launch that blocks returns the fault itself. The codes below it are refusals.
    enum { FIRST_EXECUTION_ERROR = 700, OUT_OF_RESOURCES = 701 };
    if (call->returned && call->result &&
        (call->result < FIRST_EXECUTION_ERROR || call->result == OUT_OF_RESOURCES))
        return false;
    if (call->kind == API_LAUNCH_GRAPH)
        return true;
    if (!may_name_the_kernel(search, call) || compare_xyz(call->grid_dim, search->grid->row.grid_dim) ||
        compare_xyz(call->block_dim, search->grid->row.block_dim))
        return false;
    for (size_t i = 0; i < search->parameter_size; i++)
        if (call->parameter_mask >> i & 1 && call->parameters[i] != search->parameters[i])
            return false;
    return true;
}

static bool may_be_earlier(const struct search *search, uint64_t context)
{
    for (size_t i = 0; i < search->record->earlier.count; i++) {
        struct api_call_row call = search->record->earlier.items[i];
        call.context = call.kind == API_OTHER ? context : call.context;
        if (call.kind != API_FREE && may_name_the_kernel(search, &call) &&
            !call_has_finished(search->record, &call))
            return true;
    }
    return false;
}

struct launch_calls launch_calls_of(struct program *program, const struct grid *grid)
{
    struct search search = {core_recording(program->core), grid};
    struct launch_calls found = {0};
    if (!search.record || grid->row.parent)
        return found;
    search.kernel = place_names(grid_kernel(program, grid));
    search.parameter_size = MIN(grid->parameters.size, LEADING_PARAMETER_BYTES);
    if (!store_read(program->core->store, grid->parameters.offset, search.parameter_size, search.parameters))
        search.parameter_size = 0;
    for (size_t i = 0; i < search.record->calls.count; i++) {
        const struct api_call_row *call = &search.record->calls.items[i];
        if (!may_be_the_grid(&search, call))
            continue;
        const struct api_call_row **place = ARRAY_PUSH(&found.list);
        if (!place) {
            found.list.count = 0;
            break;
        }
        *place = call;
    }
    found.may_be_earlier = found.list.count && may_be_earlier(&search, found.list.items[0]->context);
    return found;
}
