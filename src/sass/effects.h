// What instructions, blocks and calls may write. Each block is decoded once, when it is first asked about.
#ifndef SASS_EFFECTS_H
#define SASS_EFFECTS_H

#include "sass/graph.h"

// The words of a function's frame that it spills registers to are slots too, since no pointer leads to them.
// One slot stands for all the rest of the thread's stack.
enum { SLOT_STACK = SLOT_COUNT, FIRST_SPILL, SPILLS_END = 1 << 16 };

// The first slot that a spill or a refill moves. NOWHERE for any other instruction.
uint32_t spill_slot(const struct graph *graph, uint32_t number, const struct instruction *instruction);
// For the sets of this file, in which several spilled words share a bit.
bool writes_have(const struct slot_set *writes, unsigned slot);

const struct slot_set *block_writes(struct graph *graph, uint32_t block);
// The last of the instructions from `first` to before `end` that may write the slot, or NOWHERE. They are in
// one block.
uint32_t last_writer(struct graph *graph, uint32_t first, uint32_t end, unsigned slot);
// Whether the calling convention makes a function keep the slot for its caller.
bool slot_is_preserved(unsigned slot);

#endif
