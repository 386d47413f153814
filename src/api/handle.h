// What stands behind the reader's handle.
#ifndef API_HANDLE_H
#define API_HANDLE_H

#include "session/session.h"

#include <locale.h>

struct cudbgcore {
    struct session session;
    struct arena kept; // copies of what it was opened with
    char *inspect_json;
    ARRAY(struct thread_id) threads;
    bool threads_listed;
    bool ran_out; // of memory: for PUBLIC_CALL

    // The thread that was named last.
    size_t number;
    struct lane lane;
    struct frames frames;
    struct arena scratch;
};

// A public function begins with this. Until it returns, running out of memory sets `flag`, and the locale of
// the caller's program has no say in how numbers and letters are read or written.
#define PUBLIC_CALL(flag) \
    HEAP_SCOPE(flag);     \
    __attribute__((cleanup(locale_leave), unused)) locale_t outer_locale = locale_enter()

locale_t locale_enter(void);
void locale_leave(const locale_t *outer);

size_t handle_count_threads(struct cudbgcore *handle);
// Copies as much of `filled` as the caller's struct has room for. Both begin with their size.
failure *handle_give(const struct cudbgcore *handle, void *out, const void *filled, size_t size);
// Makes that thread the handle's, and checks that it has the frame.
failure *handle_enter(struct cudbgcore *handle, size_t thread, size_t frame);
// Passes the result of a call on, unless an allocation or a read of the file has failed: what came of that is
// no answer.
failure *handle_result(const struct cudbgcore *handle, failure *error);

#endif
