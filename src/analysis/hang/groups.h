// The threads that are not at fault, grouped by where they are and what they seem to be doing.
#ifndef ANALYSIS_HANG_GROUPS_H
#define ANALYSIS_HANG_GROUPS_H

#include "analysis/hang/stance.h"
#include "cubin/label.h"
#include "eval/frames.h"

struct group {
    enum activity activity;
    enum space polled_space;
    const struct grid *grid; // of the first thread
    struct label label;      // of its kernel
    struct frames frames;    // a wait is shown at the instruction that waits
    size_t own_frame;        // the one that names it: the innermost of the user's own
    size_t caller_frame;     // the call that tells its wait from others at that line; or 0
    struct wait *wait;       // of the first thread; NULL unless it waits
    bool is_prominent;       // a short report lists it
    bool is_first_hopeless;  // the largest at a barrier that can never open
    uint64_t threads, warps, diverged_threads;
    struct thread_id first;
    size_t number; // its place in the list
    // For groups.c.
    const struct warp *latest_warp;
    struct member_stack *stacks;
};

// Largest first. The caller frees the items; the groups live in the program's arena.
typedef ARRAY(struct group *) groups;

// The census must outlive them. `excluded` is by cohort, and so is `membership`, which gets the groups.
failure *groups_find(struct program *program, const struct census *census, const bool *excluded, groups *list,
                     const struct group **membership);
// NULL unless the group waits.
const struct stance *cohort_stance(const struct cohort *cohort, const struct group *group);
// What the first thread of any cohort of the group waits for. False unless the group waits.
bool cohort_wait(struct program *program, const struct cohort *cohort, const struct group *group,
                 struct wait *wait);
// Those that wait, or are held back by their warp.
uint64_t waiting_threads(const groups *list);

static inline bool group_waits(const struct group *group)
{
    return activity_waits(group->activity);
}

static inline bool group_begins_with(const struct group *group, const struct cohort *cohort)
{
    return group->first.warp == cohort->first.warp && group->first.lane == cohort->first.lane;
}

static inline const struct frame *group_frame(const struct group *group)
{
    return &group->frames.items[group->own_frame];
}

#endif
