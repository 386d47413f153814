// The control-flow graph of a function's code, with its loops. Only building a graph allocates, so no
// question to it can fail.
#ifndef SASS_GRAPH_H
#define SASS_GRAPH_H

#include "cubin/code_notes.h"
#include "sass/blocks.h"

// A search gives up beyond this many instructions.
enum { MOST_SEARCHED = 1 << 16 };

// NULL when memory runs out. It borrows the code's bytes, and is empty for a target that we do not decode.
struct graph *graph_build(const struct code *code, const struct code_notes *notes);
// Accepts NULL.
void graph_free(struct graph *graph);

// NOWHERE when no instruction begins there.
uint32_t graph_number(const struct graph *graph, uint64_t address);
// These take the number of an instruction that exists.
void graph_decode(const struct graph *graph, uint32_t number, struct instruction *instruction);
// Far quicker than decoding it.
enum family graph_family(const struct graph *graph, uint32_t number);
struct basic_block *graph_block(const struct graph *graph, uint32_t number);
// Also through a loop inside it.
bool graph_loop_holds(const struct graph *graph, uint32_t loop, const struct basic_block *block);
// Whether control may come to the address other than from the instruction before it.
bool graph_may_jump_to(const struct graph *graph, uint64_t address);

#endif
