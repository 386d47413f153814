// The threads that an editor is shown, and their stacks.
#ifndef DAP_THREADS_H
#define DAP_THREADS_H

#include "dap/adapter.h"

// The threads at fault, and one of each group. Returns how many of those it left out.
uint64_t threads_choose(struct adapter *adapter);
// Tells the editor of the thread if it is new, and makes the editor show it.
failure *threads_show(struct adapter *adapter, const struct lane *lane);
// The event that makes the editor show that thread.
void threads_stop_at(struct adapter *adapter, size_t thread);
// Which thread an id of a frame belongs to, and which frame has its variables. With `is_live` false, it
// stands for an earlier place, and has no locals.
failure *threads_find_frame(struct adapter *adapter, int64_t id, size_t *thread, size_t *frame,
                            bool *is_live);

request_handler answer_threads, answer_stack_trace, answer_exception_info;

#endif
