#include "analysis/hang/groups.h"

#include "analysis/code/library.h"
#include "sass/waits.h"

enum { PROMINENT_BESIDE_FAULT = 3, PROMINENT_IN_HANG = 8 };

// What the code at a PC says about a thread that stands there.
struct stance {
    enum activity activity;
    enum space polled_space;
    uint64_t shown_pc;
};

struct grouping {
    struct program *program;
    groups *list;
    struct map by_key, by_stack;
    ARRAY(uint64_t) key;
};

const char *activity_name(enum activity activity)
{
    static const char *const names[ACTIVITY_COUNT] = {
        "running",  "polling",      "block_barrier", "cluster_barrier", "grid_barrier",
        "mbarrier", "warp_barrier", "tensor_memory", "driver_call",     "diverged"};
    return names[activity];
}

static enum activity waiting_at(const struct instruction *instruction)
{
    if (!instruction->waits)
        return ACTIVITY_RUNNING;
    return instruction->family == FAMILY_BLOCK_BARRIER ? ACTIVITY_BLOCK_BARRIER
           : instruction->family == FAMILY_MBARRIER    ? ACTIVITY_MBARRIER
                                                       : ACTIVITY_CLUSTER_BARRIER;
}

static struct stance stance_at(const struct place *place)
{
    struct code code = place_code(place);
    struct instruction instruction;
    struct graph *graph = place->function ? binary_graph(place->binary, place->function) : NULL;
    if (graph && wait_loop_at(graph, place->pc, &instruction)) {
        if (instruction.access_count == 0)
            return (struct stance){ACTIVITY_MBARRIER, SPACE_SHARED, instruction.address};
        return (struct stance){ACTIVITY_POLLING, instruction.accesses->space, instruction.address};
    }
    // A warp that waits has its PC on the barrier, or already on the instruction after it.
    for (uint64_t back = 0; back <= INSTRUCTION_SIZE; back += INSTRUCTION_SIZE)
        if (instruction_at(&code, place->pc - back, &instruction) && instruction.waits)
            return (struct stance){.activity = waiting_at(&instruction), .shown_pc = instruction.address};
    return (struct stance){.shown_pc = place->pc};
}

// Newer drivers say when a warp is held at a barrier, which is better evidence than its PC.
static enum activity reported_barrier(const struct warp *warp)
{
    static const enum activity by_scope[] = {ACTIVITY_RUNNING,         ACTIVITY_WARP_BARRIER,
                                             ACTIVITY_BLOCK_BARRIER,   ACTIVITY_BLOCK_BARRIER,
                                             ACTIVITY_CLUSTER_BARRIER, ACTIVITY_GRID_BARRIER};
    return warp->row.barrier_scope < COUNT_OF(by_scope) ? by_scope[warp->row.barrier_scope]
                                                        : ACTIVITY_RUNNING;
}

static struct stance cohort_stance(struct grouping *grouping, const struct cohort *cohort)
{
    const struct stack *stack = cohort->stack;
    struct stance stance = {.activity = ACTIVITY_DRIVER_CALL, .shown_pc = stack->pcs[0]};
    if (cohort->in_driver)
        return stance;
    stance = stance_at(program_place(grouping->program, grid_vantage(stack->grid), stack->pcs[0], false));
    if (cohort->active && reported_barrier(cohort->first.warp) != ACTIVITY_RUNNING &&
        stance.activity != ACTIVITY_MBARRIER)
        stance.activity = reported_barrier(cohort->first.warp);
    if (!cohort->active && stance.activity == ACTIVITY_RUNNING)
        stance.activity = ACTIVITY_DIVERGED;
    return stance;
}

static bool add_to_key(struct grouping *grouping, uint64_t word)
{
    uint64_t *slot = ARRAY_PUSH(&grouping->key);
    if (slot)
        *slot = word;
    return slot != NULL;
}

// PCs of one source line are one place, and so is all of the driver's code.
static bool make_key(struct grouping *grouping, const struct stack *stack, struct stance stance)
{
    grouping->key.count = 0;
    bool ok = add_to_key(grouping, stance.activity) &&
              add_to_key(grouping, (uintptr_t)place_names(grid_kernel(grouping->program, stack->grid)));
    for (size_t i = 0; ok && i < stack->depth; i++) {
        const struct place *place = program_place(grouping->program, grid_vantage(stack->grid),
                                                  i ? stack->pcs[i] : stance.shown_pc, i > 0);
        for (size_t j = 0;
             ok && j < place->site_count && (place->function || stance.activity != ACTIVITY_DRIVER_CALL); j++)
            ok = add_to_key(grouping, (uintptr_t)place->sites[j].names) &&
                 add_to_key(grouping, site_position(place, &place->sites[j]));
    }
    return ok;
}

static struct group *find_group(struct grouping *grouping, const struct cohort *cohort)
{
    const struct stack *stack = cohort->stack;
    struct stance stance = cohort_stance(grouping, cohort);
    if (!make_key(grouping, stack, stance))
        return NULL;
    size_t key_size = grouping->key.count * sizeof *grouping->key.items;
    struct group *group = map_get(&grouping->by_key, grouping->key.items, key_size);
    if (group)
        return group;
    struct arena *arena = &grouping->program->arena;
    uint64_t *pcs = arena_copy(arena, stack->pcs, stack->depth, sizeof *pcs);
    group = pcs ? ARENA_NEW(arena, struct group, 1) : NULL;
    struct group **slot = group && map_put(&grouping->by_key, grouping->key.items, key_size, group)
                              ? ARRAY_PUSH(grouping->list)
                              : NULL;
    if (!slot)
        return NULL;
    pcs[0] = stance.shown_pc;
    *group = (struct group){.activity = stance.activity,
                            .polled_space = stance.polled_space,
                            .frames = frames_at_pcs(grouping->program, &grouping->program->arena,
                                                    grid_vantage(stack->grid), pcs, stack->depth)};
    return *slot = group;
}

static const struct group *add_cohort(struct grouping *grouping, const struct cohort *cohort)
{
    const struct warp *warp = cohort->first.warp;
    uint64_t key = (cohort->stack->number * ACTIVITY_COUNT + reported_barrier(warp)) << 2 |
                   (uint64_t)cohort->active << 1 | cohort->in_driver;
    struct group *group = map_get(&grouping->by_stack, &key, sizeof key);
    if (!group &&
        (!(group = find_group(grouping, cohort)) || !map_put(&grouping->by_stack, &key, sizeof key, group)))
        return NULL;
    group->threads += cohort_size(cohort);
    group->diverged_threads += cohort->active ? 0 : cohort_size(cohort);
    group->warps += group->latest_warp != warp;
    group->latest_warp = warp;
    keep_first(&group->first, &cohort->first);
    group->grid = group->first.warp->block->grid;
    return group;
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = *(struct group *const *)left, *b = *(struct group *const *)right;
    return a->threads != b->threads ? COMPARE(b->threads, a->threads) : compare_threads(&a->first, &b->first);
}

static size_t own_frame(struct frames frames)
{
    size_t own = first_user_frame(frames);
    if (own == frames.count)
        for (own = 0; own + 1 < frames.count && !frames.items[own].place->function;)
            own++;
    return own;
}

bool cohort_wait(struct program *program, const struct cohort *cohort, const struct group *group,
                 struct wait *wait)
{
    (void)program;
    *wait = (struct wait){.thread = cohort->first};
    return group_waits(group);
}

uint64_t waiting_threads(const groups *list)
{
    uint64_t threads = 0;
    for (size_t i = 0; i < list->count; i++)
        threads += list->items[i]->activity == ACTIVITY_RUNNING ? 0 : list->items[i]->threads;
    return threads;
}

failure *groups_find(struct program *program, const struct census *census, const bool *excluded, groups *list,
                     const struct group **membership)
{
    struct grouping grouping = {.program = program, .list = list};
    bool ok = true, is_hang = true;
    for (size_t i = 0; ok && i < census->cohorts.count; i++) {
        is_hang &= !excluded[i];
        ok = excluded[i] || (membership[i] = add_cohort(&grouping, &census->cohorts.items[i]));
    }
    map_free(&grouping.by_key, NULL);
    map_free(&grouping.by_stack, NULL);
    free(grouping.key.items);
    if (!ok)
        return fail_memory();
    ARRAY_SORT(list, compare_groups);
    for (size_t i = 0; i < list->count; i++) {
        struct group *group = list->items[i];
        group->number = i;
        group->own_frame = own_frame(group->frames);
        // In a hang, the smallest group is often the one that the others wait for.
        size_t most = is_hang ? PROMINENT_IN_HANG : PROMINENT_BESIDE_FAULT;
        group->is_prominent = i < most || list->count == most + 1 || (is_hang && i + 1 == list->count);
        group->label = i && group->grid == list->items[i - 1]->grid
                           ? list->items[i - 1]->label
                           : label_of(&program->arena, place_names(grid_kernel(program, group->grid)));
    }
    return NULL;
}
