// Where in the host's code a grid was launched, and how sure that is.
#ifndef ANALYSIS_HOST_LAUNCHES_H
#define ANALYSIS_HOST_LAUNCHES_H

#include "analysis/host/host_trace.h"

enum launch_match { LAUNCH_NOT_RECORDED, LAUNCH_NOT_FOUND, LAUNCH_UNIQUE, LAUNCH_LIKELY, LAUNCH_AMBIGUOUS };

// The calls that fit, and that share one stack.
struct launch_site {
    const struct api_call_row *first;
    size_t calls;
    struct host_trace trace;
};

// They live in the program's arena.
struct launch {
    enum launch_match match;
    const struct launch_site *sites; // earliest first
    size_t site_count;
    const char *doubt; // why it is only likely
};

struct launch launch_find(struct program *program, const struct grid *grid);
// NULL when nothing was recorded.
const char *launch_match_name(enum launch_match match);

#endif
