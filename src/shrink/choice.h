// The parts of a core that a small one keeps. Each brings along whatever it refers to.
#ifndef SHRINK_CHOICE_H
#define SHRINK_CHOICE_H

#include "analysis/diagnosis.h"

struct choice {
    struct program *program;
    bool with_memory;
    // By their addresses: contexts, modules, sections of code, grids, blocks, warps, and the SMs whose
    // exception is kept.
    struct map kept;
    uint64_t size; // at most what they take in a file, without the images

    uint64_t verdict_size; // how much of that the verdict needs
    bool splits_clusters;
    uint64_t groups_left_out, faulting_threads_left_out;
};

// Whatever the budget, that is enough for the same faults, or the same hang. Give the program and
// `with_memory`, and free `kept` afterwards.
void choose_threads(struct choice *choice, const struct diagnosis *diagnosis, uint64_t budget);
bool is_kept(const struct choice *choice, const void *part);
// A lane's local memory from its stack pointer up. `address` gets that of the first byte.
struct extent kept_stack(const struct choice *choice, const struct lane *lane, uint64_t *address);

#endif
