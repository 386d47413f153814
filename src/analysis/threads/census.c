#include "analysis/threads/census.h"

#include "core/parallel.h"

enum { WARPS_PER_PASS = 1024 };

// The census of a stretch of warps.
struct pass {
    struct core *core;
    size_t first_warp, end_warp;
    struct census census;
    struct stack *latest;
    uint64_t key[LIMIT_CALL_DEPTH + 2]; // the grid, then the PCs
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

static struct stack *intern_stack(struct census *census, const struct grid *grid, uint64_t *key, size_t depth)
{
    size_t key_size = (depth + 1) * sizeof *key;
    key[0] = (uintptr_t)grid;
    struct stack *stack = map_get(&census->by_pcs, key, key_size);
    if (stack)
        return stack;
    const uint64_t *pcs = arena_copy(&census->by_pcs.arena, key + 1, depth, sizeof *pcs);
    stack = pcs ? map_put_new(&census->by_pcs, key, key_size, sizeof *stack) : NULL;
    struct stack **slot = stack ? ARRAY_PUSH(&census->stacks) : NULL;
    if (!slot)
        return NULL;
    *stack = (struct stack){.grid = grid,
                            .pcs = pcs,
                            .depth = depth,
                            .number = census->stacks.count - 1,
                            .latest_cohort = SIZE_MAX};
    return *slot = stack;
}

static struct stack *stack_of(struct pass *pass, const struct lane *lane)
{
    const struct grid *grid = lane->warp->block->grid;
    size_t depth = lane_read_stack(pass->core, lane, pass->key + 1);
    if (!pass->latest || pass->latest->grid != grid || !has_pcs(pass->latest, pass->key + 1, depth))
        pass->latest = intern_stack(&pass->census, grid, pass->key, depth);
    return pass->latest;
}

static bool add_lane(struct pass *pass, const struct lane *lane)
{
    struct census *census = &pass->census;
    struct stack *stack = stack_of(pass, lane);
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

static void run_pass(struct core *core, size_t part, void *passes)
{
    struct pass *pass = (struct pass *)passes + part;
    pass->core = core;
    // In the file's order, so that each part of it is read once.
    for (size_t i = pass->first_warp; i < pass->end_warp; i++) {
        struct lane lanes[WARP_LANES];
        for (unsigned j = 0, count = warp_read_lanes(core, &core->warps.items[i], lanes); j < count; j++)
            if (!add_lane(pass, &lanes[j]))
                return;
    }
}

static bool merge_pass(struct census *census, struct pass *pass)
{
    struct stack **stacks = pass->census.stacks.items;
    for (size_t i = 0; i < pass->census.stacks.count; i++) {
        memcpy(pass->key + 1, stacks[i]->pcs, stacks[i]->depth * sizeof *pass->key);
        if (!(stacks[i] = intern_stack(census, stacks[i]->grid, pass->key, stacks[i]->depth)))
            return false;
    }
    for (size_t i = 0; i < pass->census.cohorts.count; i++) {
        struct cohort *cohort = ARRAY_PUSH(&census->cohorts);
        if (!cohort)
            return false;
        *cohort = pass->census.cohorts.items[i];
        struct stack *stack = stacks[cohort->stack->number];
        cohort->stack = stack;
        stack->threads += cohort_size(cohort);
        census->threads += cohort_size(cohort);
        keep_first(&stack->first, &cohort->first);
    }
    return true;
}

failure *census_take(struct core *core, struct census *census)
{
    size_t count = parallel_parts(core->warps.count, WARPS_PER_PASS);
    // Not zeroed, since little of each key is ever touched.
    struct pass *passes = heap_bytes(count * sizeof *passes);
    if (!passes)
        return fail_memory();
    for (size_t i = 0; i < count; i++) {
        memset(&passes[i], 0, offsetof(struct pass, key));
        passes[i].first_warp = core->warps.count * i / count;
        passes[i].end_warp = core->warps.count * (i + 1) / count;
    }
    core_in_parallel(core, count, run_pass, passes);
    bool ok = !heap_ran_out();
    for (struct pass *pass = passes; pass < passes + count; pass++) {
        ok = ok && merge_pass(census, pass);
        census_free(&pass->census);
    }
    free(passes);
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
