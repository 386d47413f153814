// Questions about the paths through a function's code.
#ifndef SASS_FLOW_H
#define SASS_FLOW_H

#include "base/array.h"
#include "sass/access.h"

// What may have become of some registers on the way from one instruction to another.
struct passage {
    enum {
        PASSAGE_UNTOUCHED,
        PASSAGE_WRITTEN_BY_FIRST, // and by nothing after it
        PASSAGE_WRITTEN,
        PASSAGE_UNKNOWN_CODE, // a call, an indirect branch or an unknown instruction lies on the way
        PASSAGE_NO_PATH,
    } outcome;
    struct instruction culprit; // what writes, or is unknown
    unsigned slot;              // what it writes
};

// Looks at every path from `from`, which counts as run, to its first arrival at `to`, which does not.
struct passage flow_passage(const struct code *code, uint64_t from, uint64_t to,
                            const struct slot_set *slots);

// An instruction of a loop that does nothing but look at memory until it changes.
struct waiting_instruction {
    uint64_t address;
    uint64_t poll; // the address of the loop's first instruction that looks
};
typedef ARRAY(struct waiting_instruction) waiting_instructions;

// All those in the code, by address. The caller frees the items.
waiting_instructions flow_wait_loops(const struct code *code);
// Whether the instruction holds its warp until others arrive.
bool instruction_waits(const struct instruction *instruction);
// The target of a relative branch.
uint64_t branch_target(const struct instruction *instruction);
// Whether the next instruction can follow this one.
bool falls_through(const struct instruction *instruction);

#endif
