// The ways that a thread may have taken, where a rerun cannot tell which it did.
#ifndef ANALYSIS_DERIVE_WAYS_H
#define ANALYSIS_DERIVE_WAYS_H

#include "analysis/derive/recipes.h"

enum { MOST_WAITING = 32, MOST_CALLS = 4 };

// The latest access on a way.
struct sighting {
    struct graded address;
    uint32_t left;  // instructions for which it may still have been the fault; 0 when there is none
    bool is_passed; // the lane may since have come by again, and skipped the instruction
};

// What holds on all the ways that lead to an instruction.
struct way {
    uint32_t number;
    uint32_t returns[MOST_CALLS], call_count;
    struct sighting sighting;
    struct cells cells;
};

// It begins as zeros, but for the flow.
struct ways {
    const struct flow *flow; // of the kernel. Ways are made in its arena
    struct way *running, *waiting[MOST_WAITING];
    unsigned count;
    bool has_lost_some;
};

// These keep what both have, and are false when that is all that the first had.
bool sighting_merge(struct sighting *sighting, struct sighting other);
bool way_merge(struct way *way, const struct way *other);
bool ways_stand_together(const struct way *a, const struct way *b);

// Leaves only a running way that knows nothing. False when memory runs out.
bool ways_start(struct ways *ways, uint32_t number);
// Lets a copy of the running way wait.
void ways_fork(struct ways *ways);
// Makes the way whose turn it is the running one. With `goes_on`, that may be the same. False when none is
// left.
bool ways_take_turn(struct ways *ways, bool goes_on);

#endif
