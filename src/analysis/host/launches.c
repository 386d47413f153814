#include "analysis/host/launches.h"

#include "core/notes.h"
#include "eval/launch_calls.h"

// As Python warms up, one line comes to call the driver by other native paths. Those are still one site.
static void add_identity(struct text *key, stack_ref stack, struct host_trace trace)
{
    if (!trace.python)
        text_printf(key, "%" PRIu32, stack);
    for (size_t i = 0; trace.python && i < trace.count; i++) {
        const struct host_frame *frame = &trace.frames[i];
        if (frame->is_python || !frame->is_library)
            text_append(key,
                        (const char *)(uint32_t[]){frame->row->function, frame->row->file, frame->row->line},
                        3 * sizeof(uint32_t));
    }
}

// Of one host thread's calls, or of all for 0.
static struct launch gather_sites(struct program *program, const struct launch_calls *calls, uint32_t thread)
{
    struct launch_site *sites = ARENA_NEW(&program->arena, struct launch_site, calls->list.count);
    struct launch launch = {LAUNCH_NOT_FOUND, sites};
    struct map by_identity = {0};
    struct text key = {0};
    for (size_t i = 0; sites && i < calls->list.count; i++) {
        const struct api_call_row *call = calls->list.items[i];
        if (thread && call->thread != thread)
            continue;
        struct host_trace trace =
            host_trace(program, core_recording(program->core), call->stack, call->kernel);
        text_truncate(&key, 0);
        add_identity(&key, call->stack, trace);
        struct launch_site *site = map_get(&by_identity, text_string(&key), key.length);
        if (!site) {
            site = &sites[launch.site_count++];
            *site = (struct launch_site){call, 0, trace};
            map_put(&by_identity, text_string(&key), key.length, site);
        }
        site->calls++;
    }
    text_free(&key);
    map_free(&by_identity, NULL);
    return launch;
}

static const char *doubt_about(const struct api_call_row *call, const struct names *kernel,
                               bool may_be_earlier)
{
    if (call->kind == API_LAUNCH_GRAPH)
        return "the kernels of a graph are not recorded";
    if (!call->kernel || !kernel)
        return "only its dimensions could be compared";
    return may_be_earlier ? "earlier calls were not kept" : NULL;
}

struct launch launch_find(struct program *program, const struct grid *grid)
{
    if (!core_recording(program->core))
        return (struct launch){LAUNCH_NOT_RECORDED};
    struct launch_calls calls = launch_calls_of(program, grid);
    struct launch launch = gather_sites(program, &calls, grid->row.host_thread);
    if (launch.site_count == 0)
        launch = gather_sites(program, &calls, 0);
    if (launch.site_count == 1)
        launch.doubt =
            doubt_about(launch.sites[0].first, place_names(grid_kernel(program, grid)), calls.may_be_earlier);
    if (launch.site_count)
        launch.match = launch.site_count > 1 ? LAUNCH_AMBIGUOUS
                       : launch.doubt        ? LAUNCH_LIKELY
                                             : LAUNCH_UNIQUE;
    free(calls.list.items);
    return launch;
}

const char *launch_match_name(enum launch_match match)
{
    static const char *const names[] = {NULL, "not_found", "unique", "likely", "ambiguous"};
    return names[match];
}
