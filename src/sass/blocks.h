// The parts of a control-flow graph. Instructions are named by their number in the code.
#ifndef SASS_BLOCKS_H
#define SASS_BLOCKS_H

#include "base/array.h"
#include "sass/instruction.h"

// No instruction, block or loop.
#define NOWHERE UINT32_MAX

// Instructions that run in a row. Control comes back from a call, so that ends none.
struct basic_block {
    uint32_t first, end;
    uint32_t successors[2];                        // the next block, and a branch's target; or NOWHERE
    uint32_t first_case, case_count;               // an indirect branch's targets, in the graph's list
    uint32_t first_predecessor, predecessor_count; // in the graph's list
    uint32_t loop;                                 // the innermost one that holds it, or NOWHERE
    uint32_t next_in_nest; // the next block of its outermost loop, by address; or NOWHERE
    bool is_entry;         // the code begins with it, or a call leads to it
    bool is_rejoined;      // a BSSY names it
    bool jumps_anywhere;   // it ends with an indirect branch whose targets are not known
};

// A loop holds all that lies on a way from its header back to it, without passing the header of an outer one.
struct loop {
    uint32_t header; // a block. Of a loop with several ways in, the one that was found first
    uint32_t parent, outermost;
    uint32_t first_in_nest; // of an outermost loop: its lowest block
    unsigned depth;
};

// What an instruction may write, in few bytes.
struct effect {
    uint16_t first[MOST_DESTINATIONS];
    uint8_t count[MOST_DESTINATIONS];
    uint32_t hint; // a bit for each slot that it may write, modulo 32
    bool is_call, stores;
    bool is_spill;   // or a refill, as the compiler has noted
    uint32_t callee; // the block that a call leads to, or NOWHERE
};

struct block_effects {
    struct slot_set own;    // of its instructions
    struct slot_set called; // of all that a call to it may run
    bool has_own, has_called, is_being_called;
    uint32_t visitor; // the last callee whose search came by, plus 1
};

enum { SIGNPOST_GAP = 8 };

struct graph {
    struct code code;
    uint32_t instruction_count;
    ARRAY(struct basic_block) blocks; // by address
    uint32_t *signposts;              // the block of every SIGNPOST_GAP-th instruction
    uint32_t *predecessors, *cases;
    ARRAY(struct loop) loops; // outer ones first
    bool has_unknown_jumps;   // such a branch or an unknown instruction may lead to any place
    // For the searches of paths.c, which is why one graph serves one thread at a time.
    uint8_t *marks;
    uint32_t *found, *pending;
    // For effects.c, which fills them in as they are asked for.
    struct effect *effects;
    struct block_effects *block_effects;
};

static inline uint32_t successor_count(const struct basic_block *block)
{
    return COUNT_OF(block->successors) + block->case_count;
}

// It may be NOWHERE.
static inline uint32_t successor(const struct graph *graph, const struct basic_block *block, uint32_t index)
{
    return index < COUNT_OF(block->successors)
               ? block->successors[index]
               : graph->cases[block->first_case + index - COUNT_OF(block->successors)];
}

#endif
