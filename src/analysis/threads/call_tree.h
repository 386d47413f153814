// All threads' stacks, merged from the kernel inwards.
#ifndef ANALYSIS_THREADS_CALL_TREE_H
#define ANALYSIS_THREADS_CALL_TREE_H

#include "analysis/fault/faults.h"

struct call_node {
    struct frame frame;
    uint64_t threads, faulted_threads; // here and in its callees
    uint64_t own_threads;              // that stopped in this very frame
    struct thread_id first;
    size_t depth, number; // number: its place in the list
    struct call_node *parent;
    ARRAY(struct call_node *) children; // largest first
};

// Each node comes before its children. Zero is empty.
struct call_tree {
    ARRAY(struct call_node *) nodes;
    struct call_node root;
    struct map by_key;
};

// Free the tree whatever the result.
failure *call_tree_build(struct program *program, const struct census *census, const struct faults *faults,
                         struct call_tree *tree);
void call_tree_free(struct call_tree *tree);

#endif
