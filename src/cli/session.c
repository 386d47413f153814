#include "cli/command.h"

#include <sys/stat.h>

static struct span whole_file(struct store *store)
{
    return (struct span){store_pin(store, 0, store_size(store)), store_size(store)};
}

static failure *open_file(struct session *session, bool may_be_cubin)
{
    failure *error = store_open(session->options.operands[0], &session->store);
    if (error)
        return error;
    if (may_be_cubin && is_cubin(whole_file(session->store)))
        return program_from_cubin(&session->program, whole_file(session->store), &session->damage);
    error = core_open(session->store, &session->damage, &session->core);
    return error ? error : program_from_core(&session->program, session->core);
}

static failure *open_symbols(struct session *session)
{
    const char *path = session->options.symbols;
    failure *error = fail_within(store_open(path, &session->symbols_store), path);
    if (error)
        return error;
    if (!is_cubin(whole_file(session->symbols_store)))
        return fail(CUDBGCORE_INVALID,
                    "%s: --symbols takes a cubin; nvcc -cubin makes one, and cuobjdump -xelf takes them out "
                    "of a program or library",
                    path);
    return program_add_symbols(&session->program, whole_file(session->symbols_store), basename(path));
}

failure *session_open(struct session *session, bool may_be_cubin)
{
    const struct options *options = &session->options;
    session->output.program = &session->program;
    session->output.sources = (struct sources){options->source_folders.items, options->source_folders.count};
    for (size_t i = 0; i < options->source_folders.count; i++) {
        struct stat status;
        if (stat(options->source_folders.items[i], &status) != 0 || !S_ISDIR(status.st_mode))
            damage_note(&session->program.notices, "--source-dir %s is not a folder",
                        options->source_folders.items[i]);
    }
    failure *error = fail_within(open_file(session, may_be_cubin), options->operands[0]);
    return error || !options->symbols ? error : open_symbols(session);
}

void session_close(struct session *session)
{
    sources_free(&session->output.sources);
    program_free(&session->program);
    core_close(session->core);
    store_close(session->store);
    store_close(session->symbols_store);
    options_free(&session->options);
}

failure *session_pick(struct session *session, struct lane *lane, struct frames *frames)
{
    failure *error = selection_pick(&session->program, &session->options.selection, lane);
    if (error)
        return error;
    *frames = frames_of_lane(&session->program, lane);
    if (frames->count == 0)
        return fail_memory();
    if (session->options.frame.value >= frames->count)
        return fail(CUDBGCORE_NOT_FOUND, "no frame %" PRIu64 ": this thread's outermost is %zu",
                    session->options.frame.value, frames->count - 1);
    return NULL;
}

failure *session_lookup(struct session *session, size_t number, const struct place **place)
{
    struct optional wanted = session->options.selection.device;
    const struct device *device = NULL;
    for (size_t i = 0; wanted.present && session->core && i < session->core->devices.count; i++)
        if (session->core->devices.items[i].row.id == wanted.value)
            device = &session->core->devices.items[i];
    if (wanted.present && !device)
        return fail(CUDBGCORE_NOT_FOUND, "no device %" PRIu64, wanted.value);
    return lookup_place(&session->program, device, session->wheres[number], place);
}
