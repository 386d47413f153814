// Opening a core, and the answers about all of it.
#include "api/handle.h"
#include "session/answer.h"

static const char *const *copy_folders(struct arena *arena, const struct cudbgcore_options *options)
{
    const char **folders = ARENA_NEW(arena, const char *, options->source_dir_count);
    for (size_t i = 0; folders && i < options->source_dir_count; i++)
        folders[i] = arena_string(arena, options->source_dirs[i], strlen(options->source_dirs[i]));
    return folders;
}

// A later release's options are welcome, as long as those that we do not know are not used.
static failure *take_options(const struct cudbgcore_options *given, struct cudbgcore_options *options)
{
    if (given->size <= sizeof given->size)
        return fail(CUDBGCORE_INVALID, "set the struct's size before the call");
    for (size_t i = sizeof *options; i < given->size; i++)
        if (((const char *)given)[i])
            return fail(CUDBGCORE_INVALID, "the options use a field that this release does not have");
    memcpy(options, given, MIN(given->size, sizeof *options));
    return NULL;
}

failure *cudbgcore_open_with(const char *path, const struct cudbgcore_options *options,
                             struct cudbgcore **out)
{
    bool ran_out = false;
    PUBLIC_CALL(&ran_out);
    *out = NULL;
    struct cudbgcore_options taken = {0};
    failure *error = options ? take_options(options, &taken) : NULL;
    if (error)
        return error;
    struct cudbgcore *handle = heap_alloc(1, sizeof *handle);
    if (!handle)
        return fail_memory();
    struct session_plan plan = {.entry = taken.entry,
                                .symbols = taken.symbols,
                                .host_core = taken.host_core,
                                .source_folders = copy_folders(&handle->kept, &taken),
                                .source_folder_count = taken.source_dir_count};
    error = heap_ran_out() ? NULL : session_open(&handle->session, path, &plan);
    error = handle->session.store ? handle_result(handle, error) : unless_out_of_memory(error);
    if (error)
        cudbgcore_close(handle);
    else
        *out = handle;
    return error;
}

failure *cudbgcore_open(const char *path, struct cudbgcore **out)
{
    return cudbgcore_open_with(path, NULL, out);
}

void cudbgcore_close(struct cudbgcore *core)
{
    if (!core)
        return;
    arena_free(&core->scratch);
    free(core->threads.items);
    free(core->inspect_json);
    session_close(&core->session);
    arena_free(&core->kept);
    free(core);
}

const char *cudbgcore_warning(const struct cudbgcore *core, size_t number)
{
    // The functions that cannot fail have no other way to tell.
    if (core->ran_out)
        return number == 0 ? "out of memory" : NULL;
    return number < core->session.damage.count ? core->session.damage.messages[number] : NULL;
}

failure *cudbgcore_inspect(struct cudbgcore *core, const char **text)
{
    PUBLIC_CALL(&core->ran_out);
    failure *error =
        core->inspect_json || heap_ran_out() ? NULL : answer_inspect(&core->session, &core->inspect_json);
    error = handle_result(core, error);
    *text = error ? NULL : core->inspect_json;
    return error;
}
