// One thread's stack, variables and registers.
#ifndef VIEW_THREADS_THREAD_H
#define VIEW_THREADS_THREAD_H

#include "analysis/threads/registers.h"
#include "eval/frames.h"
#include "view/output.h"

void backtrace_text(struct output *output, const struct lane *lane, struct frames frames);
void frame_text(struct output *output, const struct lane *lane, struct frames frames, size_t number);
void locals_text(struct output *output, const struct lane *lane, struct frames frames, size_t number);
void registers_text(struct output *output, const struct register_listing *listing);

#endif
