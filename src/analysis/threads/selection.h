// Choosing threads by their coordinates.
#ifndef ANALYSIS_THREADS_SELECTION_H
#define ANALYSIS_THREADS_SELECTION_H

#include "analysis/threads/census.h"
#include "analysis/watch/probe.h"

// Zero matches every thread.
struct selection {
    struct optional device, sm, warp, lane, grid;
    bool has_block, has_thread;
    uint32_t block[3], thread[3];
    struct probe *condition; // may be NULL; only the visits below heed it
    size_t part, parts;      // likewise: one of so many equal stretches of the blocks, or all of them for 0
};

bool selection_is_narrowed(const struct selection *selection);
bool selection_has_warp(const struct selection *selection, const struct warp *warp);
// Among the threads that match: the one most to blame for a fault, or else the first.
failure *selection_pick(struct program *program, const struct selection *selection, struct lane *lane);

// By device, grid, block and thread. The visitor returns false when memory runs out.
typedef bool lane_visitor(void *context, const struct lane *lane);
failure *selection_visit_lanes(struct core *core, const struct selection *selection, lane_visitor *visit,
                               void *context);
// With no gap between them, so that the two ends of a run say exactly which threads are in it.
bool thread_follows(const struct thread_id *last, const struct thread_id *next);

// Threads that follow each other, with one PC and one exception.
struct thread_run {
    struct thread_id first, last;
    uint64_t threads, pc;
    uint32_t exception;
    bool active;
};
typedef void run_visitor(void *context, const struct thread_run *run);

// By device, grid, block and thread. Without `merge`, each thread is a run.
failure *selection_visit_runs(struct core *core, const struct selection *selection, bool merge,
                              run_visitor *visit, void *context);

#endif
