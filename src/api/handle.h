// What stands behind the reader's handle.
#ifndef API_HANDLE_H
#define API_HANDLE_H

#include "analysis/threads/census.h"
#include "eval/frames.h"

struct cudbgcore {
    struct damage damage;
    struct store *store;
    struct core *core;
    struct program program;
    ARRAY(struct thread_id) threads;
    bool threads_listed;
    bool ran_out; // of memory: for HEAP_SCOPE

    // The thread that was named last.
    size_t number;
    struct lane lane;
    struct frames frames;
    struct arena scratch;
};

// Makes that thread the handle's, and checks that it has the frame.
failure *handle_enter(struct cudbgcore *handle, size_t thread, size_t frame);
// Passes the result of a call on, unless an allocation or a read of the file has failed: what came of that is
// no answer.
failure *handle_result(const struct cudbgcore *handle, failure *error);

#endif
