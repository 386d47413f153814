// The threads that are not at fault, grouped by where they are and what they seem to be doing.
#ifndef ANALYSIS_HANG_GROUPS_H
#define ANALYSIS_HANG_GROUPS_H

#include "analysis/threads/census.h"
#include "cubin/label.h"
#include "eval/frames.h"
#include "sass/instruction.h"

enum activity {
    ACTIVITY_RUNNING,
    ACTIVITY_POLLING,
    ACTIVITY_BLOCK_BARRIER,
    ACTIVITY_CLUSTER_BARRIER,
    ACTIVITY_GRID_BARRIER,
    ACTIVITY_MBARRIER,
    ACTIVITY_WARP_BARRIER,
    ACTIVITY_DRIVER_CALL,
    ACTIVITY_DIVERGED,
    ACTIVITY_COUNT
};

struct group {
    enum activity activity;
    enum space polled_space;
    const struct grid *grid; // of the first thread
    struct label label;      // of its kernel
    struct frames frames;    // a wait is shown at the instruction that waits
    uint64_t threads, warps, diverged_threads;
    struct thread_id first;
    size_t number;                  // its place in the list
    const struct warp *latest_warp; // for groups.c
};

// Largest first. The caller frees the items; the groups live in the program's arena.
typedef ARRAY(struct group *) groups;

// `excluded` is by cohort, and so is `membership`, which gets the groups.
failure *groups_find(struct program *program, const struct census *census, const bool *excluded, groups *list,
                     const struct group **membership);
// "block_barrier"
const char *activity_name(enum activity activity);

static inline bool group_waits(const struct group *group)
{
    return group->activity != ACTIVITY_RUNNING && group->activity != ACTIVITY_DIVERGED;
}

#endif
