#include "analysis/hang/attendance.h"

enum { BARRIERS = 16 };

// The cohorts of one block.
struct roll {
    struct program *program;
    const struct cohort *cohorts;
    const struct group *const *groups;
    size_t count;
    uint64_t warps; // by their place in the block
    uint32_t threads;
    // The hardware counts whole warps.
    struct {
        uint64_t warps;
        uint32_t expected; // the least that any of them names, or 0 for all that are left
    } barriers[BARRIERS];
    bool all_at_barriers;
    ARRAY(struct absentees) absentees;
};

static uint64_t warp_bit(const struct cohort *cohort)
{
    return UINT64_C(1) << linear_xyz(cohort->first.thread, cohort->first.warp->block->grid->row.block_dim) /
                              WARP_LANES % 64;
}

static uint32_t threads_of(uint64_t warps)
{
    return WARP_LANES * (uint32_t)__builtin_popcountll(warps);
}

static void add_absentees(struct roll *roll, const struct group *group, uint32_t threads)
{
    size_t i = 0;
    while (i < roll->absentees.count && roll->absentees.items[i].group != group)
        i++;
    if (i == roll->absentees.count)
        ARRAY_ADD(&roll->absentees, (struct absentees){group});
    if (i < roll->absentees.count)
        roll->absentees.items[i].threads += threads;
}

static int compare_absentees(const void *left, const void *right)
{
    const struct absentees *a = left, *b = right;
    return a->threads != b->threads
               ? COMPARE(b->threads, a->threads)
               : COMPARE(a->group ? a->group->number + 1 : 0, b->group ? b->group->number + 1 : 0);
}

// False when a thread is at a barrier whose number is not known.
static bool call_roll(struct roll *roll, struct wait *own)
{
    for (size_t i = 0; i < roll->count; i++) {
        const struct cohort *cohort = &roll->cohorts[i];
        const struct group *group = roll->groups[i];
        struct wait wait;
        bool is_there = group && group->activity == ACTIVITY_BLOCK_BARRIER;
        if (is_there && !(cohort_wait(roll->program, cohort, group, &wait) && wait.barrier.is_known))
            return false;
        roll->warps |= warp_bit(cohort);
        roll->threads += cohort_size(cohort);
        roll->all_at_barriers &= is_there && wait.expected.is_known;
        if (is_there) {
            uint32_t *least = &roll->barriers[wait.barrier.value].expected;
            uint32_t expected = wait.counts_all ? 0 : (uint32_t)wait.expected.value;
            *least = roll->barriers[wait.barrier.value].warps ? MIN(*least, expected) : expected;
            roll->barriers[wait.barrier.value].warps |= warp_bit(cohort);
        }
        if (is_there && wait.barrier.value == own->barrier.value)
            own->attendance.arrived += cohort_size(cohort);
        else
            add_absentees(roll, group, cohort_size(cohort));
    }
    return true;
}

// The barriers at which a thread may have arrived and gone on, so that it counts wherever it is now.
static uint32_t passed_barriers(const struct place *place)
{
    struct code code = place_code(place);
    struct instruction instruction;
    uint32_t passed = code.bytes.size ? 0 : UINT32_MAX;
    for (uint64_t at = code.address; instruction_at(&code, at, &instruction); at += INSTRUCTION_SIZE) {
        bool is_named =
            instruction.operation == OPERATION_BARRIER && instruction.sources->kind == OPERAND_IMMEDIATE;
        if (instruction.family == FAMILY_BLOCK_BARRIER && !instruction.waits)
            passed |= is_named ? 1U << instruction.sources->value % BARRIERS : UINT32_MAX;
    }
    return passed;
}

static enum conclusion conclude(const struct roll *roll, const struct group *group)
{
    const struct wait *wait = group->wait;
    uint32_t occupied = 0;
    bool none_is_full = roll->all_at_barriers;
    for (unsigned i = 0; i < BARRIERS; i++) {
        uint32_t expected = roll->barriers[i].expected;
        occupied |= (uint32_t)(roll->barriers[i].warps != 0) << i;
        none_is_full &= threads_of(roll->barriers[i].warps) < (expected ? expected : threads_of(roll->warps));
    }
    bool has_too_few = roll->barriers[wait->barrier.value].expected > threads_of(roll->warps);
    if (!has_too_few && !none_is_full)
        return CONCLUSION_NONE;
    const struct place *kernel = grid_kernel(roll->program, group->grid);
    uint32_t passed = passed_barriers(kernel);
    const struct symbol *searched = kernel->function;
    for (size_t i = 0; i < group->frames.count; i++) {
        const struct place *place = group->frames.items[i].place;
        if (place->function != searched && place->function != kernel->function)
            passed |= passed_barriers(place);
        searched = place->function;
    }
    if (has_too_few && !(passed >> wait->barrier.value & 1))
        return CONCLUSION_TOO_FEW;
    return none_is_full && !(passed & occupied) ? CONCLUSION_DEADLOCK : CONCLUSION_NONE;
}

static void count_block(struct roll *roll, const struct group *group)
{
    struct wait *wait = group->wait;
    struct attendance *attendance = &wait->attendance;
    uint64_t threads = volume_xyz(group->grid->row.block_dim);
    // What could not be read, or was left out, has not exited.
    if (!call_roll(roll, wait) || threads > (uint64_t)SM_WARPS * WARP_LANES ||
        (roll->threads < threads && !core_has_whole_clusters(roll->program->core)))
        return;
    ARRAY_SORT(&roll->absentees, compare_absentees);
    attendance->is_known = true;
    attendance->exited = (uint32_t)(threads - MIN(threads, roll->threads));
    attendance->elsewhere = roll->threads - attendance->arrived;
    if (roll->absentees.count)
        attendance->absentees = arena_copy(&roll->program->arena, roll->absentees.items,
                                           roll->absentees.count, sizeof *roll->absentees.items);
    attendance->absentee_count = attendance->absentees ? roll->absentees.count : 0;
    attendance->conclusion = conclude(roll, group);
    wait->never_ends = attendance->conclusion != CONCLUSION_NONE;
}

static bool is_at_barrier(const struct group *group)
{
    return group && (group->activity == ACTIVITY_BLOCK_BARRIER || group->activity == ACTIVITY_WARP_BARRIER);
}

static void find_other_part(const struct roll *roll, size_t own)
{
    const struct cohort *cohort = &roll->cohorts[own];
    const struct stance *stance = cohort_stance(cohort, roll->groups[own]);
    struct attendance *attendance = &roll->groups[own]->wait->attendance;
    for (size_t i = 0; i < roll->count && !attendance->conclusion; i++) {
        if (roll->cohorts[i].first.warp != cohort->first.warp || !is_at_barrier(roll->groups[i]) ||
            cohort_stance(&roll->cohorts[i], roll->groups[i])->place->pc == stance->place->pc)
            continue;
        attendance->conclusion = CONCLUSION_SPLIT_WARP;
        attendance->other_part = roll->groups[i];
    }
}

void attendance_take(struct program *program, const struct census *census, const groups *list,
                     const struct group *const *membership)
{
    const struct cohort *cohorts = census->cohorts.items;
    size_t left = 0;
    for (size_t i = 0; i < list->count; i++)
        left += is_at_barrier(list->items[i]);
    for (size_t i = 0; left && i < census->cohorts.count; i++) {
        const struct group *group = membership[i];
        if (!is_at_barrier(group) || !group->wait || !group_begins_with(group, &cohorts[i]))
            continue;
        size_t first = i, end = i;
        while (first && cohorts[first - 1].first.warp->block == group->first.warp->block)
            first--;
        while (end < census->cohorts.count && cohorts[end].first.warp->block == group->first.warp->block)
            end++;
        struct roll roll = {program, cohorts + first, membership + first, end - first,
                            .all_at_barriers = true};
        if (group->wait->barrier.is_known)
            count_block(&roll, group);
        find_other_part(&roll, i - first);
        free(roll.absentees.items);
        left--;
    }
    for (size_t i = 0; i < list->count; i++) {
        struct group *group = list->items[i];
        if (group->wait && group->wait->never_ends) {
            group->is_first_hopeless = group->is_prominent = true;
            break;
        }
    }
}
