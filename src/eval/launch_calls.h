// The recorded calls that may have launched a grid. A launch is never told its grid's id, so this is an
// inference.
#ifndef EVAL_LAUNCH_CALLS_H
#define EVAL_LAUNCH_CALLS_H

#include "core/host_calls.h"
#include "eval/program.h"

struct launch_calls {
    ARRAY(const struct api_call_row *) list; // earliest first; the caller frees the items
    bool may_be_earlier;                     // than any call that was kept
};

// Those with its name, dimensions and leading parameters that no later wait has shown to be over, and any
// graph.
struct launch_calls launch_calls_of(struct program *program, const struct grid *grid);

#endif
