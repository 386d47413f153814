// One pass over every lane, which sorts them by call stack. All other analyses start from it.
#ifndef ANALYSIS_THREADS_CENSUS_H
#define ANALYSIS_THREADS_CENSUS_H

#include "base/map.h"
#include "core/lane.h"

// Where a thread is, in both sets of coordinates.
struct thread_id {
    const struct warp *warp;
    uint32_t thread[3];
    uint32_t lane;
};

// A call stack that some threads of one grid share.
struct stack {
    const struct grid *grid;
    const uint64_t *pcs; // innermost first
    size_t depth;
    size_t number; // its place in the census
    uint64_t threads;
    struct thread_id first;
    size_t latest_cohort; // for census.c
};

// The lanes of one warp that are alike.
struct cohort {
    struct thread_id first;
    const struct stack *stack;
    uint32_t lanes, exception;
    bool active, in_driver;
};

struct census {
    ARRAY(struct cohort) cohorts; // those of a warp are adjacent, and so are those of a block
    ARRAY(struct stack *) stacks;
    uint64_t threads;
    struct map by_pcs;
};

// Zero the census first, and free it whatever the result.
failure *census_take(struct core *core, struct census *census);
void census_free(struct census *census);

// False when the lane is not live.
bool thread_read_lane(struct core *core, struct thread_id id, struct lane *lane);
// By device, grid, block and thread.
int compare_threads(const struct thread_id *a, const struct thread_id *b);

static inline struct thread_id lane_thread(const struct lane *lane)
{
    return (struct thread_id){lane->warp, {XYZ(lane->row.thread)}, lane->row.id};
}

static inline void keep_first(struct thread_id *first, const struct thread_id *other)
{
    if (!first->warp || compare_threads(other, first) < 0)
        *first = *other;
}

static inline unsigned cohort_size(const struct cohort *cohort)
{
    return (unsigned)__builtin_popcount(cohort->lanes);
}

#endif
