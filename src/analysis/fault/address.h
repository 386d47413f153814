// What is wrong with an address, as far as the core can show.
#ifndef ANALYSIS_FAULT_ADDRESS_H
#define ANALYSIS_FAULT_ADDRESS_H

#include "eval/machine.h"
#include "sass/instruction.h"

enum flaw {
    FLAW_NULL = 1, // or near it
    FLAW_MISALIGNED = 2,
    FLAW_PAST_END = 4,     // of the block's shared memory, the stack or a constant bank
    FLAW_WRONG_WINDOW = 8, // a shared or local address where only another kind will do
    FLAW_UNMAPPED = 16,    // outside all global memory, in a core that has it
    FLAW_PEER_GONE = 32,
    FLAW_UNALLOCATED = 64, // in a core without global memory: outside every recorded allocation
};

struct judged_address {
    uint64_t value;          // in the instruction's space; a shared one is without its cluster rank
    struct address resolved; // never generic
    bool is_unplaced;        // generic, in a core without the windows: taken for global, which it may not be
    bool is_remote;          // in the shared memory of the block with that rank
    uint32_t rank;
    uint64_t end; // of the shared memory, stack or bank; valid with FLAW_PAST_END
    unsigned flaws;
};

struct judged_address address_judge(struct program *program, const struct lane *lane,
                                    const struct memory_operand *operand, uint64_t address);
// Whether those flaws would raise that exception.
bool flaws_explain(unsigned flaws, uint32_t code);

// Negative when only the access's last bytes are outside.
static inline int64_t address_past_end(const struct judged_address *address)
{
    return (int64_t)(address->resolved.offset - address->end);
}

#endif
