// Where one rank stands in a hang: all that is compared with the other ranks.
#ifndef ANALYSIS_HANG_STANDING_H
#define ANALYSIS_HANG_STANDING_H

#include "analysis/diagnosis.h"

enum { MOST_EXCHANGES = 4, MOST_STEPS = 4 };

// The earliest value of a counter that any warp of one block waits for.
struct awaited_step {
    uint64_t block, wanted;
    struct optional seen;
    bool is_ordered; // a later value would do too
};

// A kernel that polls memory which another GPU could write, or that is at work on a collective.
struct exchange {
    const char *name, *type; // for collective_named
    bool polls;
    const struct awaited_step *steps; // of its first blocks that have one
    size_t step_count;
};

// What its other kernels do. Later ones weigh more.
enum own_work {
    OWN_NONE,
    OWN_UNKNOWN, // their code is not in the core
    OWN_RUNNING,
    OWN_STUCK,    // all threads of one wait, and none for what a peer could write
    OWN_HOPELESS, // at a barrier that can never open
    OWN_WORK_KINDS
};

struct standing {
    const struct exchange *exchanges;
    size_t exchange_count;
    enum own_work own_work;
    const char *own_kernel, *own_place; // either may be NULL
};

// It lives as long as the program. `*own_group` gets the group for `own_place`, which is left NULL.
struct standing standing_of(const struct diagnosis *diagnosis, const struct group **own_group);
// "stuck"
const char *own_work_name(enum own_work work);

#endif
