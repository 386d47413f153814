#include "analysis/hang/groups.h"

#include "analysis/code/library.h"
#include "analysis/hang/awaited.h"
#include "sass/waits.h"

enum { PROMINENT_BESIDE_FAULT = 3, PROMINENT_IN_HANG = 8, MOST_COMPARED = 64 };

// One group can hold several copies of a wait.
struct member_stack {
    const struct stack *stack;
    struct stance stance;
    struct member_stack *next;
};

struct grouping {
    struct program *program;
    groups *list;
    struct stances stances;
    struct map by_key, by_stack;
    ARRAY(uint64_t) key;
};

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
    for (size_t i = stance.depth; ok && i < stack->depth; i++) {
        const struct place *place =
            program_place(grouping->program, grid_vantage(stack->grid),
                          i > stance.depth ? stack->pcs[i] : stance.shown->pc, i > stance.depth);
        for (size_t j = 0;
             ok && j < place->site_count && (place->function || stance.activity != ACTIVITY_DRIVER_CALL); j++)
            ok = add_to_key(grouping, (uintptr_t)place->sites[j].names) &&
                 add_to_key(grouping, site_position(place, &place->sites[j]));
    }
    return ok;
}

static struct group *find_group(struct grouping *grouping, const struct stack *stack, struct stance stance)
{
    if (!make_key(grouping, stack, stance))
        return NULL;
    size_t key_size = grouping->key.count * sizeof *grouping->key.items;
    struct group *group = map_get(&grouping->by_key, grouping->key.items, key_size);
    if (group)
        return group;
    struct arena *arena = &grouping->program->arena;
    size_t depth = stack->depth - stance.depth;
    uint64_t *pcs = arena_copy(arena, stack->pcs + stance.depth, depth, sizeof *pcs);
    group = pcs ? ARENA_NEW(arena, struct group, 1) : NULL;
    struct group **slot = group && map_put(&grouping->by_key, grouping->key.items, key_size, group)
                              ? ARRAY_PUSH(grouping->list)
                              : NULL;
    if (!slot)
        return NULL;
    pcs[0] = stance.shown->pc;
    *group = (struct group){.activity = stance.activity,
                            .polled_space = stance.activity == ACTIVITY_MBARRIER ? SPACE_SHARED
                                            : stance.loop ? stance.loop->poll.accesses->space
                                                          : SPACE_GENERIC,
                            .frames = frames_at_pcs(grouping->program, &grouping->program->arena,
                                                    grid_vantage(stack->grid), pcs, depth)};
    return *slot = group;
}

static struct group *add_stack(struct grouping *grouping, const struct stack *stack, struct stance stance)
{
    struct group *group = find_group(grouping, stack, stance);
    if (!group || !group_waits(group))
        return group;
    struct member_stack member = {stack, stance, group->stacks};
    group->stacks = arena_copy(&grouping->program->arena, &member, 1, sizeof member);
    return group->stacks ? group : NULL;
}

static const struct group *add_cohort(struct grouping *grouping, const struct cohort *cohort)
{
    const struct warp *warp = cohort->first.warp;
    const struct stack *stack = cohort->stack;
    struct circumstances circumstances = {warp, cohort->active, cohort->in_driver};
    uint64_t key = stack->number << 8 | stance_key(&grouping->stances, stack->pcs[0], circumstances);
    struct group *group = map_get(&grouping->by_stack, &key, sizeof key);
    if (!group &&
        (!(group = add_stack(grouping, stack,
                             stance_of(&grouping->stances, stack->pcs, stack->depth, circumstances))) ||
         !map_put(&grouping->by_stack, &key, sizeof key, group)))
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

static bool same_site(const struct frame *a, const struct frame *b)
{
    return a->site->names == b->site->names &&
           site_position(a->place, a->site) == site_position(b->place, b->site);
}

// The nearest caller, or a farther one if another wait has the same.
static size_t caller_frame(const groups *list, const struct group *group)
{
    size_t own = group->own_frame, count = group->frames.count, distance = 1;
    for (size_t i = 0; i < MIN(list->count, MOST_COMPARED); i++) {
        const struct group *other = list->items[i];
        size_t same = 0, most = MIN(count - own, other->frames.count - other->own_frame);
        while (same < most && same_site(group_frame(group) + same, group_frame(other) + same))
            same++;
        if (same < most && other->activity == group->activity)
            distance = MAX(distance, same);
    }
    return own + distance < count && group->frames.items[own + distance].place->function ? own + distance : 0;
}

const struct stance *cohort_stance(const struct cohort *cohort, const struct group *group)
{
    const struct member_stack *member = group->stacks;
    while (member && member->stack != cohort->stack)
        member = member->next;
    return member ? &member->stance : NULL;
}

bool cohort_wait(struct program *program, const struct cohort *cohort, const struct group *group,
                 struct wait *wait)
{
    const struct stance *stance = cohort_stance(cohort, group);
    *wait = (struct wait){.thread = cohort->first};
    if (stance)
        awaited_read(program, stance, cohort, wait);
    return stance != NULL;
}

static void explain_waits(struct program *program, const struct census *census, const groups *list,
                          const struct group **membership)
{
    for (size_t i = 0; i < census->cohorts.count; i++) {
        const struct cohort *cohort = &census->cohorts.items[i];
        struct group *group = membership[i] ? list->items[membership[i]->number] : NULL;
        if (!group || !group_begins_with(group, cohort) || !group_waits(group) ||
            !(group->wait = ARENA_NEW(&program->arena, struct wait, 1)))
            continue;
        cohort_wait(program, cohort, group, group->wait);
        group->caller_frame = caller_frame(list, group);
    }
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
    struct grouping grouping = {.program = program, .list = list, .stances = {program}};
    bool ok = true, is_hang = true;
    for (size_t i = 0; ok && i < census->cohorts.count; i++) {
        is_hang &= !excluded[i];
        ok = excluded[i] || (membership[i] = add_cohort(&grouping, &census->cohorts.items[i]));
    }
    stances_free(&grouping.stances);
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
    explain_waits(program, census, list, membership);
    return NULL;
}
