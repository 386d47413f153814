#include "analysis/threads/selection.h"

#include "analysis/fault/faults.h"

static bool allows(struct optional wanted, uint64_t value)
{
    return !wanted.present || wanted.value == value;
}

bool selection_is_narrowed(const struct selection *selection)
{
    return selection->device.present || selection->sm.present || selection->warp.present ||
           selection->lane.present || selection->grid.present || selection->has_block ||
           selection->has_thread;
}

bool selection_has_warp(const struct selection *selection, const struct warp *warp)
{
    const struct block *block = warp->block;
    return allows(selection->device, block->sm->device->row.id) && allows(selection->sm, block->sm->row.id) &&
           allows(selection->warp, warp->row.id) && allows(selection->grid, block->row.grid) &&
           (!selection->has_block || compare_xyz(selection->block, block->row.index) == 0);
}

static bool has_lane(const struct selection *selection, const struct lane *lane)
{
    return allows(selection->lane, lane->row.id) &&
           (!selection->has_thread || compare_xyz(selection->thread, lane->row.thread) == 0);
}

static failure *pick_focus(struct program *program, const struct selection *selection, struct lane *lane)
{
    struct census census = {0};
    struct faults faults = {0};
    failure *error = census_take(program->core, &census);
    if (!error)
        error = faults_find(program, &census, &faults);
    for (size_t i = 0; !error && !lane->warp && i < faults.list.count; i++) {
        const struct lane *focus = &faults.list.items[i]->focus;
        if (focus->warp && selection_has_warp(selection, focus->warp))
            *lane = *focus;
    }
    faults_free(&faults);
    census_free(&census);
    return error;
}

static bool comes_before(const struct lane *a, const struct lane *b)
{
    return !a->row.exception != !b->row.exception ? a->row.exception != 0 : compare_lanes(a, b) < 0;
}

static failure *explain_no_match(const struct core *core, bool some_warp_matched)
{
    if (core->threads_lost)
        return fail(CUDBGCORE_NOT_FOUND,
                    "no such thread among those that could be read; the core is cut or damaged");
    if (!core_has_all_threads(core))
        return fail(CUDBGCORE_NOT_FOUND,
                    "no such thread among those that this core kept; the threads command lists them");
    if (core->warps.count == 0)
        return fail(CUDBGCORE_NOT_FOUND, "no thread was live when this core was written");
    return fail(CUDBGCORE_NOT_FOUND, "no such thread: %s; the threads command lists the live ones",
                some_warp_matched ? "it has exited, or is outside the block"
                                  : "no live warp has those coordinates");
}

failure *selection_pick(struct program *program, const struct selection *selection, struct lane *lane)
{
    struct core *core = program->core;
    *lane = (struct lane){0};
    failure *error =
        selection->has_thread || selection->lane.present ? NULL : pick_focus(program, selection, lane);
    if (error || lane->warp)
        return error;
    bool some_warp_matched = false;
    for (size_t i = 0; i < core->warps.count; i++) {
        if (!selection_has_warp(selection, &core->warps.items[i]))
            continue;
        some_warp_matched = true;
        struct lane lanes[WARP_LANES];
        for (unsigned j = 0, count = warp_read_lanes(core, &core->warps.items[i], lanes); j < count; j++)
            if (has_lane(selection, &lanes[j]) && (!lane->warp || comes_before(&lanes[j], lane)))
                *lane = lanes[j];
    }
    return lane->warp ? NULL : explain_no_match(core, some_warp_matched);
}

struct lane_walk {
    struct core *core;
    const struct selection *selection;
    lane_visitor *visit;
    void *context;
    ARRAY(struct lane) lanes; // of one block
};

static int compare_lanes_in_block(const void *a, const void *b)
{
    return compare_lanes(a, b);
}

static bool walk_block(struct lane_walk *walk, const struct block *block)
{
    bool in_order = true;
    walk->lanes.count = 0;
    for (size_t i = 0; i < block->warp_count; i++) {
        const struct warp *warp = &walk->core->warps.items[block->first_warp + i];
        struct lane lanes[WARP_LANES];
        unsigned count =
            selection_has_warp(walk->selection, warp) ? warp_read_lanes(walk->core, warp, lanes) : 0;
        for (unsigned j = 0; j < count; j++) {
            if (!has_lane(walk->selection, &lanes[j]))
                continue;
            struct lane *added = ARRAY_PUSH(&walk->lanes);
            if (!added)
                return false;
            *added = lanes[j];
            in_order = in_order && (added == walk->lanes.items || compare_lanes(added - 1, added) < 0);
        }
    }
    if (!in_order)
        ARRAY_SORT(&walk->lanes, compare_lanes_in_block);
    struct probe *condition = walk->selection->condition;
    for (size_t i = 0; i < walk->lanes.count; i++)
        if ((!condition || probe_holds(condition, &walk->lanes.items[i])) &&
            !walk->visit(walk->context, &walk->lanes.items[i]))
            return false;
    return true;
}

static int compare_block_pointers(const void *a, const void *b)
{
    return compare_blocks(*(const struct block *const *)a, *(const struct block *const *)b);
}

failure *selection_visit_lanes(struct core *core, const struct selection *selection, lane_visitor *visit,
                               void *context)
{
    ARRAY(const struct block *) blocks = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < core->blocks.count; i++)
        if ((ok = ARRAY_PUSH(&blocks) != NULL))
            blocks.items[i] = &core->blocks.items[i];
    ARRAY_SORT(&blocks, compare_block_pointers);
    struct lane_walk walk = {core, selection, visit, context};
    size_t parts = MAX(selection->parts, 1), end = blocks.count * (selection->part + 1) / parts;
    for (size_t i = blocks.count * selection->part / parts; ok && i < end; i++)
        ok = walk_block(&walk, blocks.items[i]);
    free(walk.lanes.items);
    free(blocks.items);
    return ok ? NULL : fail_memory();
}

bool thread_follows(const struct thread_id *last, const struct thread_id *next)
{
    const struct block *from = last->warp->block, *to = next->warp->block;
    const struct grid_row *grid = &to->grid->row;
    uint64_t blocks_on =
        linear_xyz(to->row.index, grid->grid_dim) - linear_xyz(from->row.index, grid->grid_dim);
    return from->grid == to->grid &&
           blocks_on * volume_xyz(grid->block_dim) + linear_xyz(next->thread, grid->block_dim) ==
               linear_xyz(last->thread, grid->block_dim) + 1;
}

struct run_walk {
    bool merge;
    run_visitor *visit;
    void *context;
    struct thread_run run;
};

static bool add_to_run(void *context, const struct lane *lane)
{
    struct run_walk *walk = context;
    struct thread_run *run = &walk->run, alone = {lane_thread(lane),   lane_thread(lane),   1, lane->row.pc,
                                                  lane->row.exception, lane_is_active(lane)};
    if (run->threads && walk->merge && run->pc == alone.pc && run->exception == alone.exception &&
        run->active == alone.active && thread_follows(&run->last, &alone.first)) {
        run->threads++;
        run->last = alone.last;
        return true;
    }
    if (run->threads)
        walk->visit(walk->context, run);
    *run = alone;
    return true;
}

failure *selection_visit_runs(struct core *core, const struct selection *selection, bool merge,
                              run_visitor *visit, void *context)
{
    struct run_walk walk = {merge, visit, context};
    failure *error = selection_visit_lanes(core, selection, add_to_run, &walk);
    if (!error && walk.run.threads)
        visit(context, &walk.run);
    return error;
}
