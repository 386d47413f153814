// Since it last ran an instruction, a lane may have gone round a loop by a way that skips the instruction.
// Its counters then say too much. This rules such rounds out where the counters themselves allow no skipping.
#ifndef ANALYSIS_DERIVE_DETOURS_H
#define ANALYSIS_DERIVE_DETOURS_H

#include "analysis/derive/replay.h"

// It begins as zeros, and serves all lanes that stand at one place.
struct detours {
    struct carrying_loop loop; // the outermost one that the lane may have gone round; only its top is used
    struct term *skips;        // what must hold of a round that misses the instruction
    size_t mark, settled;      // of the solver, before it was told
};

// `after` follows the instruction. Tells the solver that there was no such round. False, with nothing
// changed, when there can be none, or the lane's values show one.
bool detours_assume_none(struct detours *detours, struct solver *solver, const struct scene *after);
// Takes that back, unless the wanted term has a value and the round that it implies cannot have missed the
// instruction.
void detours_conclude(struct detours *detours, struct replay *replay, struct solver *solver,
                      struct scene *after, const struct term *wanted);

#endif
