#include "analysis/launches.h"

#include "core/notes.h"

// Handles up to this one stand for a default stream, which each thread may have for itself.
enum { LAST_DEFAULT_STREAM = 2 };

struct search {
    struct program *program;
    const struct host_record *record;
    const struct grid *grid;
    const struct names *kernel;
    uint8_t parameters[KEPT_PARAMETER_BYTES];
    size_t parameter_size;
    struct map waits; // -> the latest wait that succeeded
};

struct wait_key {
    uint64_t context, stream;
    uint32_t thread, is_stream;
};

static struct wait_key wait_key(const struct api_call_row *call, bool is_stream)
{
    if (!is_stream)
        return (struct wait_key){call->context};
    return (struct wait_key){call->context, call->stream,
                             call->stream <= LAST_DEFAULT_STREAM ? call->thread : 0, true};
}

static void note_waits(struct search *search)
{
    for (size_t i = search->record->calls.count; i-- > 0;) {
        const struct api_call_row *call = &search->record->calls.items[i];
        struct wait_key key = wait_key(call, call->kind == API_WAIT_STREAM);
        if ((call->kind == API_WAIT_STREAM || call->kind == API_WAIT_CONTEXT) && call->returned &&
            !call->result && !map_get(&search->waits, &key, sizeof key))
            map_put(&search->waits, &key, sizeof key, (void *)call);
    }
}

// NULL when there was none.
static const struct api_call_row *last_wait(const struct search *search, const struct api_call_row *call,
                                            bool is_stream)
{
    struct wait_key key = wait_key(call, is_stream);
    return map_get(&search->waits, &key, sizeof key);
}

static bool has_finished(const struct search *search, const struct api_call_row *call)
{
    const struct api_call_row *context = last_wait(search, call, false),
                              *stream = last_wait(search, call, true);
    return call->returned &&
           ((context && context->number > call->returned) || (stream && stream->number > call->returned));
}

static bool may_be_the_grid(const struct search *search, const struct api_call_row *call)
{
    if ((call->kind != API_LAUNCH && call->kind != API_LAUNCH_GRAPH) || has_finished(search, call))
        return false;
    // A launch that blocks returns the fault itself. The codes below it are refusals.
    enum { FIRST_EXECUTION_ERROR = 700, OUT_OF_RESOURCES = 701 };
    if (call->returned && call->result &&
        (call->result < FIRST_EXECUTION_ERROR || call->result == OUT_OF_RESOURCES))
        return false;
    if (call->kind == API_LAUNCH_GRAPH)
        return true;
    const char *name = host_string(search->record, call->kernel);
    if ((name && search->kernel && !same_text(name, search->kernel->mangled)) ||
        compare_xyz(call->grid_dim, search->grid->row.grid_dim) ||
        compare_xyz(call->block_dim, search->grid->row.block_dim))
        return false;
    for (size_t i = 0; i < search->parameter_size; i++)
        if (call->parameter_mask >> i & 1 && call->parameters[i] != search->parameters[i])
            return false;
    return true;
}

static struct launch gather_sites(const struct search *search, bool same_thread)
{
    const struct host_record *record = search->record;
    struct launch_site *sites = ARENA_NEW(&search->program->arena, struct launch_site, record->calls.count);
    struct launch launch = {LAUNCH_NOT_FOUND, sites};
    struct map by_stack = {0};
    for (size_t i = 0; sites && i < record->calls.count; i++) {
        const struct api_call_row *call = &record->calls.items[i];
        if ((same_thread && call->thread != search->grid->row.host_thread) || !may_be_the_grid(search, call))
            continue;
        struct launch_site *site = map_get(&by_stack, &call->stack, sizeof call->stack);
        if (!site) {
            site = &sites[launch.site_count++];
            *site =
                (struct launch_site){call, 0, host_trace(search->program, record, call->stack, call->kernel)};
            map_put(&by_stack, &call->stack, sizeof call->stack, site);
        }
        site->calls++;
    }
    map_free(&by_stack, NULL);
    return launch;
}

static const char *doubt_about(const struct search *search, const struct api_call_row *call)
{
    if (call->kind == API_LAUNCH_GRAPH)
        return "the kernels of a graph are not recorded";
    if (!call->kernel || !search->kernel)
        return "only its dimensions could be compared";
    if (search->record->calls.items[0].number > 1 && !last_wait(search, call, false) &&
        !last_wait(search, call, true))
        return "earlier calls were not kept";
    return NULL;
}

struct launch launch_find(struct program *program, const struct grid *grid)
{
    struct search search = {program, core_recording(program->core), grid};
    if (!search.record)
        return (struct launch){LAUNCH_NOT_RECORDED};
    if (grid->row.parent)
        return (struct launch){LAUNCH_NOT_FOUND};
    search.kernel = place_names(grid_kernel(program, grid));
    search.parameter_size = MIN(grid->parameters.size, KEPT_PARAMETER_BYTES);
    if (!store_read(program->core->store, grid->parameters.offset, search.parameter_size, search.parameters))
        search.parameter_size = 0;
    note_waits(&search);
    struct launch launch = gather_sites(&search, true);
    if (launch.site_count == 0)
        launch = gather_sites(&search, false);
    if (launch.site_count == 1)
        launch.doubt = doubt_about(&search, launch.sites[0].first);
    if (launch.site_count)
        launch.match = launch.site_count > 1 ? LAUNCH_AMBIGUOUS
                       : launch.doubt        ? LAUNCH_LIKELY
                                             : LAUNCH_UNIQUE;
    map_free(&search.waits, NULL);
    return launch;
}

const char *launch_match_name(enum launch_match match)
{
    static const char *const names[] = {NULL, "not_found", "unique", "likely", "ambiguous"};
    return names[match];
}
