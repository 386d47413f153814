#include "analysis/selection.h"

#include "analysis/faults.h"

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

struct run_walk {
    struct core *core;
    const struct selection *selection;
    bool merge;
    run_visitor *visit;
    void *context;
    struct thread_run run;
    ARRAY(struct lane) lanes; // of one block
};

static bool continues(const struct thread_run *run, const struct lane *lane)
{
    const struct block *last = run->last.warp->block, *next = lane->warp->block;
    if (last->grid != next->grid || run->pc != lane->row.pc || run->exception != lane->row.exception ||
        run->active != lane_is_active(lane))
        return false;
    // No gaps, so that the two ends of a run say exactly which threads are in it.
    const struct grid_row *grid = &next->grid->row;
    uint64_t blocks_on =
        linear_xyz(next->row.index, grid->grid_dim) - linear_xyz(last->row.index, grid->grid_dim);
    return blocks_on * volume_xyz(grid->block_dim) + linear_xyz(lane->row.thread, grid->block_dim) ==
           linear_xyz(run->last.thread, grid->block_dim) + 1;
}

static int compare_lanes_in_block(const void *a, const void *b)
{
    return compare_lanes(a, b);
}

static bool walk_block(struct run_walk *walk, const struct block *block)
{
    walk->lanes.count = 0;
    for (size_t i = 0; i < block->warp_count; i++) {
        const struct warp *warp = &walk->core->warps.items[block->first_warp + i];
        struct lane lanes[WARP_LANES];
        unsigned count =
            selection_has_warp(walk->selection, warp) ? warp_read_lanes(walk->core, warp, lanes) : 0;
        for (unsigned j = 0; j < count; j++) {
            if (!has_lane(walk->selection, &lanes[j]))
                continue;
            if (!ARRAY_PUSH(&walk->lanes))
                return false;
            walk->lanes.items[walk->lanes.count - 1] = lanes[j];
        }
    }
    ARRAY_SORT(&walk->lanes, compare_lanes_in_block);
    for (size_t i = 0; i < walk->lanes.count; i++) {
        const struct lane *lane = &walk->lanes.items[i];
        if (walk->run.threads && !(walk->merge && continues(&walk->run, lane))) {
            walk->visit(walk->context, &walk->run);
            walk->run.threads = 0;
        }
        if (walk->run.threads++ == 0)
            walk->run = (struct thread_run){.first = lane_thread(lane),
                                            .threads = 1,
                                            .pc = lane->row.pc,
                                            .exception = lane->row.exception,
                                            .active = lane_is_active(lane)};
        walk->run.last = lane_thread(lane);
    }
    return true;
}

static int compare_block_pointers(const void *a, const void *b)
{
    return compare_blocks(*(const struct block *const *)a, *(const struct block *const *)b);
}

failure *selection_visit_runs(struct core *core, const struct selection *selection, bool merge,
                              run_visitor *visit, void *context)
{
    ARRAY(const struct block *) blocks = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < core->blocks.count; i++)
        if ((ok = ARRAY_PUSH(&blocks) != NULL))
            blocks.items[i] = &core->blocks.items[i];
    ARRAY_SORT(&blocks, compare_block_pointers);
    struct run_walk walk = {
        .core = core, .selection = selection, .merge = merge, .visit = visit, .context = context};
    for (size_t i = 0; ok && i < blocks.count; i++)
        ok = walk_block(&walk, blocks.items[i]);
    if (ok && walk.run.threads)
        visit(context, &walk.run);
    free(walk.lanes.items);
    free(blocks.items);
    return ok ? NULL : fail_memory();
}
