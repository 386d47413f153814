// Says in words what is wrong with the address of the lane most to blame, and what lies near it.
#ifndef ANALYSIS_FAULT_FINDINGS_H
#define ANALYSIS_FAULT_FINDINGS_H

#include "analysis/fault/access.h"
#include "eval/arguments.h"

struct finding {
    const char *kind; // a name that programs can rely on
    const char *text;
    const struct allocation_row *allocation; // the recorded one that it is about, or NULL
};

struct findings {
    struct finding items[8];
    size_t count;
};

// None for a stale access.
struct findings findings_of(struct program *program, const struct access *access, struct arguments arguments,
                            uint32_t code);

#endif
