// The views of one thread.
#ifndef VIEW_THREADS_THREAD_H
#define VIEW_THREADS_THREAD_H

#include "eval/frames.h"
#include "view/output.h"

// `full` adds the locals to the text; JSON always has them.
void show_backtrace(struct output *output, const struct lane *lane, struct frames frames, bool full);
void show_frame(struct output *output, const struct lane *lane, struct frames frames, size_t number);
void show_locals(struct output *output, const struct lane *lane, struct frames frames, size_t number);
// The machine holds the registers of frame `number`. `names` is NULL for all, or like " R4  P0 ".
failure *show_registers(struct output *output, const struct machine *machine, struct frames frames,
                        size_t number, const char *names);

#endif
