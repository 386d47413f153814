// Works out each lane's address for an access, from all that is left of the lane.
#ifndef ANALYSIS_FAULT_RECOVERY_H
#define ANALYSIS_FAULT_RECOVERY_H

#include "analysis/derive/derive.h"

struct recovery {
    struct derivation *derivation; // NULL when the code cannot be sliced
    struct term *address;
    // A bit for each lane, by its number.
    uint32_t agreeing; // its registers fit the code
    uint32_t running;  // and it may have made the access
    uint32_t known;    // and its address is known
    uint32_t skipping; // of those running: it did not make the access in the latest round
    uint32_t doubtful; // and: nothing says that its guard held then
    uint64_t addresses[WARP_LANES];
    bool lanes_uncertain;
    bool is_steady;      // they are the same each time that the instruction may have run
    bool may_run_anew;   // the function may have been called again
    bool is_from_memory; // some rest on what memory holds now
    bool is_undelivered; // some rest on the load not having written over its own address
};

struct recovery_plan {
    struct program *program;
    const struct place *error;
    const struct instruction *instruction;
    const struct memory_operand *operand;
    const struct lane *lanes; // they stand at one place
    unsigned lane_count;
};

// The caller ends the derivation.
void recovery_run(struct recovery *recovery, const struct recovery_plan *plan, enum assumption assumption);
// By running the lanes again. This leaves no derivation.
void recovery_rerun(struct recovery *recovery, const struct recovery_plan *plan);

#endif
