// What instructions, blocks and calls may write. Each block is decoded once, when it is first asked about.
#ifndef SASS_EFFECTS_H
#define SASS_EFFECTS_H

#include "sass/graph.h"

// Stands for all of the thread's stack, in the sets of this file.
enum { SLOT_STACK = SLOT_COUNT };

const struct slot_set *block_writes(struct graph *graph, uint32_t block);
// The last of the instructions from `first` to before `end` that may write the slot, or NOWHERE. They are in
// one block.
uint32_t last_writer(struct graph *graph, uint32_t first, uint32_t end, unsigned slot);
// Whether the calling convention makes a function keep the slot for its caller.
bool slot_is_preserved(unsigned slot);

#endif
