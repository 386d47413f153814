// Where the sections of a warp's lanes are. Writers put them down lane after lane, so most warps need only
// their first lane's and a step.
#ifndef CORE_LANE_SECTIONS_H
#define CORE_LANE_SECTIONS_H

#include "gpu_core.h"

// The call stack is read for every lane, so its place is kept. The others are rarely read, and go by section
// index (0 for none).
struct lane_sections {
    uint64_t calls_offset;
    uint16_t call_count, call_stride;
    uint32_t registers, predicates, local;
};

struct warp_sections {
    struct lane_sections *listed; // WARP_LANES of them, by row; NULL when the rest tells
    struct lane_sections first;
    uint32_t calls_step;
    uint8_t registers_step, predicates_step, local_step;
    uint8_t rows; // the later ones have no sections
};

static inline struct lane_sections sections_of_row(const struct warp_sections *warp, uint32_t row)
{
    if (warp && warp->listed)
        return warp->listed[row];
    if (!warp || row >= warp->rows)
        return (struct lane_sections){0};
    struct lane_sections lane = warp->first;
    lane.calls_offset += (uint64_t)row * warp->calls_step;
    lane.registers += row * warp->registers_step;
    lane.predicates += row * warp->predicates_step;
    lane.local += row * warp->local_step;
    return lane;
}

#endif
