// Which SMs, blocks and warps hold the chosen threads.
#ifndef ANALYSIS_THREADS_OCCUPANCY_H
#define ANALYSIS_THREADS_OCCUPANCY_H

#include "analysis/threads/selection.h"
#include "eval/frames.h"

struct occupancy {
    const struct sm *sm;
    const struct block *block; // NULL for a whole SM
    uint64_t threads;
    uint64_t warps; // a bit for each slot
};

struct warp_summary {
    struct lane lane; // the first active one, which stands for the warp
    struct frame frame;
    uint32_t exception; // of any lane
};

// These go through the core. `*next` starts at 0, and they return false after the last.
bool occupancy_next_sm(const struct core *core, const struct selection *selection, size_t *next,
                       struct occupancy *occupancy);
bool occupancy_next_block(const struct core *core, const struct selection *selection, size_t *next,
                          struct occupancy *occupancy);
bool occupancy_next_warp(struct program *program, const struct selection *selection, size_t *next,
                         struct warp_summary *summary);

// The innermost one.
struct frame warp_frame_at(struct program *program, const struct warp *warp, uint64_t pc);

#endif
