// Finds a loop's round by running its counters from their first values: where only one round fits what is
// known of the lane, that is the one.
#ifndef ANALYSIS_DERIVE_REPLAY_H
#define ANALYSIS_DERIVE_REPLAY_H

#include "analysis/derive/rounds.h"

// A term's value in the round that is being replayed.
struct replayed {
    uint64_t value;
    uint32_t time;
    bool is_known, varies;
};

// Room to work in. It begins as zeros.
struct replay {
    struct replayed values[MOST_TERMS + 1];
    uint32_t start, now; // the times of the loop's first round, and of this one
    size_t work_left;    // for this loop
};

// Tells the solver what the loops carry in such rounds, until the wanted term is known.
void replay_rounds(struct replay *replay, struct solver *solver, const struct rounds *rounds,
                   const struct term *wanted);

#endif
