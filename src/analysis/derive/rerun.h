// Runs a thread again from its kernel's start, with only what the launch gives, to find an address that its
// registers have lost. What it loads is lost, and where that decides a branch, both ways are taken.
#ifndef ANALYSIS_DERIVE_RERUN_H
#define ANALYSIS_DERIVE_RERUN_H

#include "eval/program.h"
#include "sass/instruction.h"

struct rerun;

enum rerun_outcome {
    RERUN_LOST,
    RERUN_NO_ACCESS,
    RERUN_EARLIER, // the lane may have come by again since, and skipped the instruction
    RERUN_LATEST,
};

// For one operand of the instruction at `at`. NULL unless that and the lane are in the kernel's own code, or
// when memory runs out.
struct rerun *rerun_begin(struct program *program, const struct lane *lane, const struct place *at,
                          const struct memory_operand *operand);
// Accepts NULL.
void rerun_end(struct rerun *rerun);
// The last address that a lane used shortly before it came to its stop with the registers that the core has.
// It stands where the first one does, and all share one limit on the work.
enum rerun_outcome rerun_lane(struct rerun *rerun, const struct lane *lane, uint64_t *address);

#endif
