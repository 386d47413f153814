// The control-flow graph of a function's code, with its loops. Instructions are named by their number in the
// code. Only building a graph allocates, so no question to it can fail.
#ifndef SASS_GRAPH_H
#define SASS_GRAPH_H

#include "base/array.h"
#include "sass/instruction.h"

// No instruction, block or loop.
#define NOWHERE UINT32_MAX

// Instructions that run in a row. Control comes back from a call, so that ends none.
struct basic_block {
    uint32_t first, end;
    uint32_t successors[2];                        // the next block, and a branch's target; or NOWHERE
    uint32_t first_predecessor, predecessor_count; // in the graph's list
    uint32_t loop;                                 // the innermost one that holds it, or NOWHERE
    uint32_t next_in_nest; // the next block of its outermost loop, by address; or NOWHERE
    bool is_entry;         // the code begins with it, or a call leads to it
    bool is_rejoined;      // a BSSY names it
    bool jumps_anywhere;   // it ends with an indirect branch, which has no edges
    uint32_t poll;         // for waits.c
};

// A loop holds all that lies on a way from its header back to it, without passing the header of an outer one.
struct loop {
    uint32_t header; // a block. Of a loop with several ways in, the one that was found first
    uint32_t parent, outermost;
    uint32_t first_in_nest; // of an outermost loop: its lowest block
    unsigned depth;
    bool is_searched; // for waits.c
};

struct graph {
    struct code code;
    uint32_t instruction_count;
    ARRAY(struct basic_block) blocks; // by address
    uint32_t *predecessors;
    ARRAY(struct loop) loops; // outer ones first
    bool has_unknown_jumps;   // an indirect branch or an unknown instruction may lead to any place
    // For the searches of paths.c, which is why one graph serves one thread at a time.
    uint8_t *marks;
    uint32_t *found, *pending;
};

// A search gives up beyond this many instructions.
enum { MOST_SEARCHED = 1 << 16 };

// NULL when memory runs out. It borrows the code's bytes, and is empty for a target that we do not decode.
struct graph *graph_build(const struct code *code);
// Accepts NULL.
void graph_free(struct graph *graph);

// NOWHERE when no instruction begins there.
uint32_t graph_number(const struct graph *graph, uint64_t address);
// These take the number of an instruction that exists.
void graph_decode(const struct graph *graph, uint32_t number, struct instruction *instruction);
struct basic_block *graph_block(const struct graph *graph, uint32_t number);
// Whether control may come to the address other than from the instruction before it.
bool graph_may_jump_to(const struct graph *graph, uint64_t address);

#endif
