#include "cli/command.h"

#include "view/progress.h"

void request_begin(struct request *request, FILE *stream)
{
    struct session *session = &request->session;
    session->program.damage = &session->damage;
    request->output = (struct output){screen_on(stream), &session->program, &session->sources};
    request->document = (struct document){stream, &session->program, &screens_are_muted};
}

struct session_plan request_plan(const struct request *request)
{
    const struct options *options = &request->options;
    return (struct session_plan){
        options->entry,     options->max_unpacked,         options->symbols,
        options->host_core, options->source_folders.items, options->source_folders.count,
        show_progress};
}

failure *request_open(struct request *request, const char *path, bool may_be_cubin)
{
    struct session_plan plan = request_plan(request);
    plan.takes_code = may_be_cubin;
    failure *error = session_open(&request->session, path, &plan);
    clear_progress();
    return error;
}

// "sm_90a", "sm_90" or "90"
static failure *parse_architecture(const char *text, unsigned *sm)
{
    char *end = NULL;
    const char *digits = text + (starts_with(text, "sm_") ? strlen("sm_") : 0);
    unsigned long number = strtoul(digits, &end, 10);
    *sm = (unsigned)number;
    return number && number <= UINT8_MAX && (!*end || same_text(end, "a") || same_text(end, "f"))
               ? NULL
               : fail(CUDBGCORE_INVALID, "--arch takes a name such as sm_90, not %s", text);
}

failure *request_read_wheres(struct request *request)
{
    size_t count = request->options.operand_count - 1;
    request->wheres = ARENA_NEW(&request->session.program.arena, struct where, count);
    failure *error = request->wheres ? NULL : fail_memory();
    unsigned sm = 0;
    if (!error && request->options.arch)
        error = parse_architecture(request->options.arch, &sm);
    for (size_t i = 0; !error && i < count; i++) {
        error = parse_where(request->options.operands[1 + i], &request->session.program.arena,
                            &request->wheres[i]);
        request->wheres[i].sm = sm;
    }
    return error;
}

void request_close(struct request *request)
{
    session_close(&request->session);
    options_free(&request->options);
    arena_free(&request->scratch);
}

void request_reset(struct request *request)
{
    options_free(&request->options);
    arena_free(&request->scratch);
    request->options = (struct options){0};
    request_begin(request, request->document.stream);
    request->session.program.notices.count = 0;
    request->status = 0;
}

failure *request_pick(struct request *request, struct lane *lane, struct frames *frames)
{
    struct options *options = &request->options;
    bool keeps_focus = request->focus.warp && !selection_is_narrowed(&options->selection);
    failure *error =
        keeps_focus ? NULL : selection_pick(&request->session.program, &options->selection, lane);
    if (error)
        return error;
    if (keeps_focus)
        *lane = request->focus;
    if (keeps_focus && !options->frame.present)
        options->frame.value = request->focus_frame;
    *frames = frames_of_lane(&request->session.program, &request->scratch, lane);
    if (frames->count == 0)
        return fail_memory();
    if (request->options.frame.value >= frames->count)
        return fail(CUDBGCORE_NOT_FOUND, "no frame %" PRIu64 ": this thread's outermost is %zu",
                    request->options.frame.value, frames->count - 1);
    return NULL;
}

failure *request_viewpoint(struct request *request, struct viewpoint *viewpoint, const struct lane **lane)
{
    const struct core *core = request->session.core;
    *viewpoint = viewpoint_of(&request->session.program, &request->scratch, NULL);
    *lane = NULL;
    if (core->warps.count == 0 && !selection_is_narrowed(&request->options.selection))
        return NULL;
    struct lane *picked = ARENA_NEW(&request->scratch, struct lane, 1);
    failure *error = picked ? request_pick(request, picked, &viewpoint->frames) : fail_memory();
    if (error || !picked)
        return error;
    viewpoint->grid = picked->warp->block->grid;
    viewpoint->frame = request->options.frame.value;
    *lane = picked;
    return NULL;
}

failure *request_lookup(struct request *request, size_t number, const struct place **place)
{
    struct optional wanted = request->options.selection.device;
    const struct device *device = NULL;
    for (size_t i = 0; wanted.present && request->session.core && i < request->session.core->devices.count;
         i++)
        if (request->session.core->devices.items[i].row.id == wanted.value)
            device = &request->session.core->devices.items[i];
    if (wanted.present && !device)
        return fail(CUDBGCORE_NOT_FOUND, "no device %" PRIu64, wanted.value);
    failure *error = lookup_place(&request->session.program, device, request->wheres[number], place);
    clear_progress();
    return error;
}
