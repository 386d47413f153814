#include "analysis/threads/occupancy.h"

static void add_block(const struct core *core, const struct selection *selection, const struct block *block,
                      struct occupancy *occupancy)
{
    occupancy->sm = block->sm;
    for (size_t i = 0; i < block->warp_count; i++) {
        const struct warp *warp = &core->warps.items[block->first_warp + i];
        if (selection_has_warp(selection, warp)) {
            occupancy->threads += (uint64_t)__builtin_popcount(warp->row.valid_lanes);
            occupancy->warps |= UINT64_C(1) << warp->row.id % SM_WARPS;
        }
    }
}

bool occupancy_next_sm(const struct core *core, const struct selection *selection, size_t *next,
                       struct occupancy *occupancy)
{
    *occupancy = (struct occupancy){0};
    while (*next < core->blocks.count &&
           (!occupancy->threads || core->blocks.items[*next].sm == occupancy->sm))
        add_block(core, selection, &core->blocks.items[(*next)++], occupancy);
    return occupancy->threads != 0;
}

bool occupancy_next_block(const struct core *core, const struct selection *selection, size_t *next,
                          struct occupancy *occupancy)
{
    *occupancy = (struct occupancy){0};
    while (*next < core->blocks.count && !occupancy->threads) {
        *occupancy = (struct occupancy){.block = &core->blocks.items[(*next)++]};
        add_block(core, selection, occupancy->block, occupancy);
    }
    return occupancy->threads != 0;
}

bool occupancy_next_warp(struct program *program, const struct selection *selection, size_t *next,
                         struct warp_summary *summary)
{
    struct lane lanes[WARP_LANES];
    unsigned count = 0;
    while (!count && *next < program->core->warps.count) {
        const struct warp *warp = &program->core->warps.items[(*next)++];
        count = selection_has_warp(selection, warp) ? warp_read_lanes(program->core, warp, lanes) : 0;
    }
    if (!count)
        return false;
    const struct lane *lane = lanes;
    uint32_t exception = 0;
    for (unsigned i = count; i-- > 0;) {
        lane = lane_is_active(&lanes[i]) ? &lanes[i] : lane;
        exception = lanes[i].row.exception ? lanes[i].row.exception : exception;
    }
    *summary = (struct warp_summary){*lane, warp_frame_at(program, lane->warp, lane->row.pc), exception};
    return true;
}

struct frame warp_frame_at(struct program *program, const struct warp *warp, uint64_t pc)
{
    const struct place *place = program_place(program, grid_vantage(warp->block->grid), pc, false);
    return (struct frame){place, place->sites};
}
