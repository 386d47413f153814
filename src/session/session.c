#include "session/session.h"

#include "eval/twins.h"
#include "host/pair.h"

#include <sys/stat.h>

static bool holds_cubin(struct store *store)
{
    const uint8_t *start = store_view(store, 0, sizeof(Elf64_Ehdr));
    return start && is_cubin((struct span){start, sizeof(Elf64_Ehdr)});
}

// `refusal` says why the file is no core. It stands unless there is GPU code in it. A pipe cannot be read
// again.
static failure *open_library(struct session *session, const char *path, struct unwrapping how,
                             failure *refusal)
{
    struct stat status;
    if (refusal->code != CUDBGCORE_NOT_A_CORE || same_text(path, "-") || stat(path, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return refusal;
    struct catalog *library = NULL;
    failure *error = catalog_open(path, how, &library);
    if (!error)
        program_from_library(&session->program, library);
    if (!error || S_ISDIR(status.st_mode) || error->code == CUDBGCORE_INVALID) {
        failure_free(refusal);
        return error;
    }
    failure_free(error);
    return fail_within(refusal, "it holds no cubin or fatbin");
}

failure *session_read_store(struct session *session, progress_report *progress)
{
    failure *error = core_open(session->store, &session->damage, progress, &session->core);
    return error ? error : program_from_core(&session->program, session->core);
}

static failure *open_file(struct session *session, const char *path, struct unwrapping how, bool takes_code)
{
    failure *error = unwrap_store(path, &how, &session->store);
    if (!error && takes_code && holds_cubin(session->store))
        return program_from_cubin(&session->program, store_whole(session->store), &session->damage);
    if (!error)
        error = session_read_store(session, how.progress);
    return error && takes_code && !session->core ? open_library(session, path, how, error) : error;
}

static failure *open_symbols(struct session *session, const char *path, struct unwrapping how)
{
    struct catalog *symbols = NULL;
    // Damage in the symbols says nothing about the core, and must not change its verdict.
    how.damage = &session->program.notices;
    failure *error = fail_within(catalog_open(path, how, &symbols), path);
    return error ? error : program_add_symbols(&session->program, symbols);
}

struct unwrapping session_unwrapping(struct session *session, const struct session_plan *plan)
{
    return (struct unwrapping){is_gpu_core, plan->entry, plan->max_unpacked, plan->progress,
                               &session->damage};
}

failure *session_open(struct session *session, const char *path, const struct session_plan *plan)
{
    struct unwrapping how = session_unwrapping(session, plan);
    session->sources = (struct sources){plan->source_folders, plan->source_folder_count};
    for (size_t i = 0; i < plan->source_folder_count; i++) {
        struct stat status;
        if (stat(plan->source_folders[i], &status) != 0 || !S_ISDIR(status.st_mode))
            damage_note(&session->program.notices, "--source-dir %s is not a folder",
                        plan->source_folders[i]);
    }
    failure *error = fail_within(open_file(session, path, how, plan->takes_code), path);
    if (!error && plan->host_core) {
        error = host_core_pair(plan->host_core, how, session->core, &session->host_core);
        session->has_host_core = !error;
    }
    return !error && plan->symbols ? open_symbols(session, plan->symbols, how) : error;
}

void session_close(struct session *session)
{
    sources_free(&session->sources);
    program_free(&session->program);
    core_close(session->core);
    host_core_close(&session->host_core);
    store_close(session->store);
}

const struct host_core *session_host_core(struct session *session)
{
    if (!session->has_host_core)
        return NULL;
    if (!session->has_host_stacks)
        host_core_unwind(&session->host_core, &session->program.notices);
    session->has_host_stacks = true;
    return &session->host_core;
}

failure *session_diagnose(struct session *session, struct diagnosis *diagnosis)
{
    const struct host_core *host_core = session_host_core(session);
    failure *error = diagnose(&session->program, diagnosis);
    diagnosis->host_core = host_core;
    return error;
}
