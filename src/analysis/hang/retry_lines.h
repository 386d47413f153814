// Whose wait a retry loop is, when the compiler has moved it out of line.
#ifndef ANALYSIS_HANG_RETRY_LINES_H
#define ANALYSIS_HANG_RETRY_LINES_H

#include "eval/program.h"
#include "sass/waits.h"

// An instruction whose inline chain is that of the wait: its poll, unless that has another wait's.
const struct place *retry_loop_place(struct program *program, struct binary *binary, struct graph *graph,
                                     const struct wait_loop *loop);

#endif
