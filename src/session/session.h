// An open core with its symbols, host core and sources. The command, triage, the page and the library all
// come in through this.
#ifndef SESSION_SESSION_H
#define SESSION_SESSION_H

#include "analysis/code/sources.h"
#include "analysis/diagnosis.h"
#include "host/host_core.h"

// What to open beside the file, and how. Zero is the core alone.
struct session_plan {
    const char *entry;     // which core, in an archive
    uint64_t max_unpacked; // 0 for the usual limit
    const char *symbols, *host_core;
    const char *const *source_folders; // must outlive the session
    size_t source_folder_count;
    progress_report *progress;
    bool takes_code; // a cubin, a library or a folder of them will do in place of a core
};

struct session {
    struct damage damage;
    struct store *store;
    struct core *core; // NULL when the file holds only code
    struct program program;
    struct sources sources;
    struct host_core host_core;
    bool has_host_core, has_host_stacks;
};

// Zero the session first, leave it where it is, and close it whatever the result. "-" is standard input.
failure *session_open(struct session *session, const char *path, const struct session_plan *plan);
// The same for a core that is in the session's store already.
failure *session_read_store(struct session *session, progress_report *progress);
void session_close(struct session *session);
// How the plan takes a core out of its wrapping.
struct unwrapping session_unwrapping(struct session *session, const struct session_plan *plan);

// With its threads' stacks, which are unwound on first use. NULL when there is none.
const struct host_core *session_host_core(struct session *session);
// Zero the diagnosis first, and free it whatever the result.
failure *session_diagnose(struct session *session, struct diagnosis *diagnosis);

#endif
