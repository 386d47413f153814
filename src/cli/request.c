#include "cli/command.h"

#include "eval/twins.h"
#include "host/pair.h"
#include "view/progress.h"

#include <sys/stat.h>

struct unwrapping request_unwrapping(struct request *request)
{
    return (struct unwrapping){is_gpu_core, request->options.entry, request->options.max_unpacked,
                               show_progress, &request->damage};
}

static bool holds_cubin(struct store *store)
{
    const uint8_t *start = store_view(store, 0, sizeof(Elf64_Ehdr));
    return start && is_cubin((struct span){start, sizeof(Elf64_Ehdr)});
}

// `refusal` says why the file is no core. It stands unless there is GPU code in it. A pipe cannot be read
// again.
static failure *open_library(struct request *request, const char *path, failure *refusal)
{
    struct stat status;
    if (refusal->code != CUDBGCORE_NOT_A_CORE || same_text(path, "-") || stat(path, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return refusal;
    struct catalog *library = NULL;
    failure *error = catalog_open(path, request_unwrapping(request), &library);
    if (!error)
        program_from_library(&request->program, library);
    if (!error || S_ISDIR(status.st_mode) || error->code == CUDBGCORE_INVALID) {
        failure_free(refusal);
        return error;
    }
    failure_free(error);
    return fail_within(refusal, "it holds no cubin or fatbin");
}

static failure *open_file(struct request *request, const char *path, bool may_be_cubin)
{
    struct unwrapping how = request_unwrapping(request);
    failure *error = unwrap_store(path, &how, &request->store);
    if (!error && may_be_cubin && holds_cubin(request->store))
        return program_from_cubin(&request->program, store_whole(request->store), &request->damage);
    if (!error)
        error = core_open(request->store, &request->damage, show_progress, &request->core);
    if (error)
        return may_be_cubin ? open_library(request, path, error) : error;
    return program_from_core(&request->program, request->core);
}

static failure *open_symbols(struct request *request)
{
    const char *path = request->options.symbols;
    struct catalog *symbols = NULL;
    struct unwrapping how = request_unwrapping(request);
    // Damage in the symbols says nothing about the core, and must not change its verdict.
    how.damage = &request->program.notices;
    failure *error = fail_within(catalog_open(path, how, &symbols), path);
    return error ? error : program_add_symbols(&request->program, symbols);
}

static failure *open_host_core(struct request *request)
{
    failure *error = host_core_pair(request->options.host_core, request_unwrapping(request), request->core,
                                    &request->host_core);
    if (!error)
        request->output.host_core = &request->host_core;
    return error;
}

void request_unwind_host(struct request *request)
{
    if (request->output.host_core)
        host_core_unwind(&request->host_core, &request->program.notices);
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
    request->wheres = ARENA_NEW(&request->program.arena, struct where, count);
    failure *error = request->wheres ? NULL : fail_memory();
    unsigned sm = 0;
    if (!error && request->options.arch)
        error = parse_architecture(request->options.arch, &sm);
    for (size_t i = 0; !error && i < count; i++) {
        error = parse_where(request->options.operands[1 + i], &request->program.arena, &request->wheres[i]);
        request->wheres[i].sm = sm;
    }
    return error;
}

failure *request_open(struct request *request, const char *path, bool may_be_cubin)
{
    const struct options *options = &request->options;
    request->output.program = &request->program;
    request->output.sources = (struct sources){options->source_folders.items, options->source_folders.count};
    for (size_t i = 0; i < options->source_folders.count; i++) {
        struct stat status;
        if (stat(options->source_folders.items[i], &status) != 0 || !S_ISDIR(status.st_mode))
            damage_note(&request->program.notices, "--source-dir %s is not a folder",
                        options->source_folders.items[i]);
    }
    failure *error = fail_within(open_file(request, path, may_be_cubin), path);
    if (!error && options->host_core)
        error = open_host_core(request);
    if (!error && options->symbols)
        error = open_symbols(request);
    clear_progress();
    return error;
}

void request_close(struct request *request)
{
    sources_free(&request->output.sources);
    program_free(&request->program);
    core_close(request->core);
    host_core_close(&request->host_core);
    store_close(request->store);
    options_free(&request->options);
    arena_free(&request->scratch);
}

void request_reset(struct request *request)
{
    options_free(&request->options);
    arena_free(&request->scratch);
    request->options = (struct options){0};
    request->output.document = (struct document){request->output.document.stream};
    request->program.notices.count = 0;
    request->status = 0;
}

failure *request_pick(struct request *request, struct lane *lane, struct frames *frames)
{
    struct options *options = &request->options;
    bool keeps_focus = request->focus.warp && !selection_is_narrowed(&options->selection);
    failure *error = keeps_focus ? NULL : selection_pick(&request->program, &options->selection, lane);
    if (error)
        return error;
    if (keeps_focus)
        *lane = request->focus;
    if (keeps_focus && !options->frame.present)
        options->frame.value = request->focus_frame;
    *frames = frames_of_lane(&request->program, &request->scratch, lane);
    if (frames->count == 0)
        return fail_memory();
    if (request->options.frame.value >= frames->count)
        return fail(CUDBGCORE_NOT_FOUND, "no frame %" PRIu64 ": this thread's outermost is %zu",
                    request->options.frame.value, frames->count - 1);
    return NULL;
}

failure *request_viewpoint(struct request *request, struct viewpoint *viewpoint, const struct lane **lane)
{
    const struct core *core = request->core;
    *viewpoint = viewpoint_of(&request->program, &request->scratch, NULL);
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
    for (size_t i = 0; wanted.present && request->core && i < request->core->devices.count; i++)
        if (request->core->devices.items[i].row.id == wanted.value)
            device = &request->core->devices.items[i];
    if (wanted.present && !device)
        return fail(CUDBGCORE_NOT_FOUND, "no device %" PRIu64, wanted.value);
    failure *error = lookup_place(&request->program, device, request->wheres[number], place);
    clear_progress();
    return error;
}
