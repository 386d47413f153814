// The part of a graph that control can reach from one instruction, with its dominators.
#ifndef ANALYSIS_DERIVE_FLOW_H
#define ANALYSIS_DERIVE_FLOW_H

#include "base/arena.h"
#include "sass/effects.h"

// A block, or for the root, the rest of one.
struct flow_node {
    uint32_t block, first, end;
    uint32_t dominator;              // the nearest other node that is on every way to it; 0 for the root
    uint32_t distance;               // the fewest instructions from the root
    uint32_t *sources, source_count; // the nodes that lead to it, in order
    struct slot_set *region_writes;
    const struct slot_set *writes; // of its block; NULL until it is asked for
    uint32_t visitor;
    bool is_judged, is_dead;                    // for slice.c: this launch never comes here
    bool has_ending, is_branch, is_conditional; // for slice.c, of its last instruction
    bool has_one_round;                         // for rounds.c, of the top of a loop
};

// Nodes are numbered so that only the edges that close a loop lead to a number that is not higher.
struct flow {
    struct graph *graph;
    struct arena *arena;
    struct flow_node *nodes; // the root first
    uint32_t count;
    uint32_t *node_of; // by block; 0 for one that is not reached, since the root is no block
    uint32_t *stack;
};

struct flow_plan {
    uint32_t first;     // the instruction at the root
    bool enters_block;  // it is the first of its block, and may be reached again. The root is then empty
    uint32_t ends[2];   // blocks from which the flow goes no further, or NOWHERE
    const bool *admits; // by block; NULL for all
};

// False when memory runs out. All is in the arena.
bool flow_build(struct flow *flow, struct graph *graph, struct arena *arena, const struct flow_plan *plan);
// By block, those on a way from the root to that node which has at most `longest` instructions, or is the
// shortest. NULL when memory runs out.
const bool *flow_short_ways(const struct flow *flow, uint32_t node, uint32_t longest);
// The node of an instruction, or NOWHERE. The root comes before its block.
uint32_t flow_node_at(const struct flow *flow, uint32_t number);
bool flow_dominates(const struct flow *flow, uint32_t a, uint32_t b);
// What may be written between a node's dominator and the node. NULL when that takes more than `*steps`, which
// counts down, or when memory runs out.
const struct slot_set *flow_region_writes(struct flow *flow, uint32_t node, size_t *steps);

static inline const struct slot_set *flow_writes(const struct flow *flow, struct flow_node *node)
{
    return node->writes ? node->writes : (node->writes = block_writes(flow->graph, node->block));
}

#endif
