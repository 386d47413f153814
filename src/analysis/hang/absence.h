// What is missing from a running grid, which is often the clue to a hang.
#ifndef ANALYSIS_HANG_ABSENCE_H
#define ANALYSIS_HANG_ABSENCE_H

#include "analysis/threads/census.h"

// Live blocks from which the same warps have exited.
struct exited_warps {
    uint64_t warps; // bit n is the warp of threads 32n to 32n + 31
    uint64_t blocks;
    const struct block *first;
};

struct absence {
    const struct grid *grid;
    uint64_t exited_threads;           // from its live blocks
    uint64_t blocks_without_peer;      // live blocks whose cluster is not whole
    ARRAY(struct exited_warps) exited; // most common first
};

// One for each grid with live blocks.
typedef ARRAY(struct absence) absences;

// Zero `list` first, and free it whatever the result.
failure *absences_find(const struct core *core, const struct census *census, absences *list);
void absences_free(absences *list);

#endif
