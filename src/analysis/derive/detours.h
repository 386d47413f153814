// Since it last ran an instruction, a lane may have gone round a loop, which hides what the registers held
// before. This rules that out where no round can have left them as they are.
#ifndef ANALYSIS_DERIVE_DETOURS_H
#define ANALYSIS_DERIVE_DETOURS_H

#include "analysis/derive/rounds.h"

// It begins as zeros, and serves all lanes that stand at one place.
struct detours {
    bool is_prepared;
    unsigned count;
    struct detour {
        uint32_t top;
        struct term *repeats;
    } loops[MOST_LOOPS];         // later and inner ones first
    uint32_t latest[MOST_TERMS]; // by term: the latest node in which one of its leaves arose
    size_t dated;                // how many terms have that
};

// `after` follows the instruction. Tells the solver which of its loops carry their first values, until the
// wanted term is known.
void detours_rule_out(struct detours *detours, struct solver *solver, struct scene *after,
                      const struct term *wanted);

#endif
