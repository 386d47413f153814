#include "analysis/census.h"

struct pass {
    struct core *core;
    struct census *census;
    uint64_t *key; // the grid, then the PCs
    struct stack *latest;
};

static bool has_pcs(const struct stack *stack, const uint64_t *pcs, size_t depth)
{
    if (stack->depth != depth)
        return false;
    for (size_t i = 0; i < depth; i++)
        if (stack->pcs[i] != pcs[i])
            return false;
    return true;
}

static struct stack *intern_stack(struct pass *pass, const struct lane *lane)
{
    struct census *census = pass->census;
    const struct grid *grid = lane->warp->block->grid;
    size_t depth = lane_read_stack(pass->core, lane, pass->key + 1),
           key_size = (depth + 1) * sizeof *pass->key;
    if (pass->latest && pass->latest->grid == grid && has_pcs(pass->latest, pass->key + 1, depth))
        return pass->latest;
    pass->key[0] = (uintptr_t)grid;
    struct stack *stack = map_get(&census->by_pcs, pass->key, key_size);
    if (stack)
        return pass->latest = stack;
    const uint64_t *pcs = arena_copy(&census->by_pcs.arena, pass->key + 1, depth, sizeof *pcs);
    stack = pcs ? map_put_new(&census->by_pcs, pass->key, key_size, sizeof *stack) : NULL;
    struct stack **slot = stack ? ARRAY_PUSH(&census->stacks) : NULL;
    if (!slot)
        return NULL;
    *stack = (struct stack){.grid = grid,
                            .pcs = pcs,
                            .depth = depth,
                            .number = census->stacks.count - 1,
                            .latest_cohort = SIZE_MAX};
    return pass->latest = *slot = stack;
}

static bool add_lane(struct pass *pass, const struct lane *lane)
{
    struct census *census = pass->census;
    struct stack *stack = intern_stack(pass, lane);
    if (!stack)
        return false;
    bool active = lane_is_active(lane),
         in_driver = lane->row.syscall_depth || lane->warp->row.syscall_lanes >> lane->row.id & 1;
    struct cohort *cohort =
        stack->latest_cohort < census->cohorts.count ? &census->cohorts.items[stack->latest_cohort] : NULL;
    if (!cohort || cohort->first.warp != lane->warp || cohort->exception != lane->row.exception ||
        cohort->active != active || cohort->in_driver != in_driver) {
        if (!(cohort = ARRAY_PUSH(&census->cohorts)))
            return false;
        *cohort = (struct cohort){lane_thread(lane), stack, 0, lane->row.exception, active, in_driver};
        stack->latest_cohort = census->cohorts.count - 1;
    } else if (compare_xyz(lane->row.thread, cohort->first.thread) < 0) {
        cohort->first = lane_thread(lane);
    }
    cohort->lanes |= 1U << lane->row.id;
    return true;
}

failure *census_take(struct core *core, struct census *census)
{
    struct pass pass = {core, census, malloc((LIMIT_CALL_DEPTH + 2) * sizeof *pass.key), NULL};
    bool ok = pass.key != NULL;
    // In the file's order, so that each part of it is read once.
    for (size_t i = 0; ok && i < core->warps.count; i++) {
        struct lane lanes[WARP_LANES];
        for (unsigned j = 0, count = warp_read_lanes(core, &core->warps.items[i], lanes); ok && j < count;
             j++)
            ok = add_lane(&pass, &lanes[j]);
    }
    free(pass.key);
    for (size_t i = 0; i < census->cohorts.count; i++) {
        const struct cohort *cohort = &census->cohorts.items[i];
        struct stack *stack = census->stacks.items[cohort->stack->number];
        stack->threads += cohort_size(cohort);
        census->threads += cohort_size(cohort);
        keep_first(&stack->first, &cohort->first);
    }
    return ok ? NULL : fail_memory();
}

void census_free(struct census *census)
{
    free(census->cohorts.items);
    free(census->stacks.items);
    map_free(&census->by_pcs, NULL);
}

bool thread_read_lane(struct core *core, struct thread_id id, struct lane *lane)
{
    struct lane lanes[WARP_LANES];
    for (unsigned i = 0, count = warp_read_lanes(core, id.warp, lanes); i < count; i++)
        if (lanes[i].row.id == id.lane) {
            *lane = lanes[i];
            return true;
        }
    return false;
}

int compare_threads(const struct thread_id *a, const struct thread_id *b)
{
    int order = a->warp->block == b->warp->block ? 0 : compare_blocks(a->warp->block, b->warp->block);
    return order ? order : compare_xyz(a->thread, b->thread);
}
