#include "analysis/hang/comparison.h"

#include "core/notes.h"

struct matching {
    struct comparison *comparison;
    struct program *programs[2];
    struct map warps; // the second core's first cohort of each
    struct text key;
    size_t *change_of; // by the second core's groups
    uint64_t matched_threads;
};

static struct core *core_of(const struct compared_core *side)
{
    return side->diagnosis->program->core;
}

static void describe(struct compared_core *side)
{
    struct core *core = core_of(side);
    const struct host_record *notes = core_host_record(core);
    if (notes && notes->process.items->rank >= 0)
        side->rank = (struct optional){true, (uint64_t)notes->process.items->rank};
    if (notes && core_recording(core))
        side->calls = (struct optional){true, notes->process.items->calls_made};
    side->time = (struct optional){core->metadata.time != 0, core->metadata.time};
    side->launches = launch_tally_of(side->diagnosis->program);
}

// A context's handle is an address in its process, which differs from one process to the next. Ranks that
// were forked from one parent differ in their GPUs.
static bool share_a_context(const struct core *a, const struct core *b)
{
    const struct context *one = a->contexts.items;
    for (size_t i = 0; a->contexts.count && i < b->contexts.count; i++) {
        const struct context *other = &b->contexts.items[i];
        if (one->row.handle == other->row.handle && one->device && other->device &&
            one->device->row.pci_bus == other->device->row.pci_bus &&
            one->device->row.pci_device == other->device->row.pci_device)
            return true;
    }
    return false;
}

// Within one process, a launch keeps its number and its code its address.
static bool agree_on_grids(const struct core *a, const struct core *b)
{
    for (size_t i = 0; i < MIN(a->grids.count, (size_t)LIMIT_WARNINGS); i++)
        for (size_t j = 0; j < b->grids.count; j++) {
            const struct grid *one = a->grids.items[i], *other = b->grids.items[j];
            if (one->row.id == other->row.id && one->device->row.id == other->device->row.id &&
                one->row.entry != other->row.entry)
                return false;
        }
    return true;
}

static bool are_one_process(const struct compared_core cores[2])
{
    struct core *a = core_of(&cores[0]), *b = core_of(&cores[1]);
    const struct host_record *one = core_host_record(a), *other = core_host_record(b);
    if (cores[0].rank.present && cores[1].rank.present && cores[0].rank.value != cores[1].rank.value)
        return false;
    if (one && other)
        return one->process.items->pid == other->process.items->pid && same_text(one->job, other->job) &&
               same_text(host_string(one, one->process.items->host),
                         host_string(other, other->process.items->host));
    return share_a_context(a, b) && agree_on_grids(a, b);
}

static void add_word(struct text *key, uint64_t word)
{
    text_append(key, (const char *)&word, sizeof word);
}

static void add_name(struct text *key, const struct names *names)
{
    const char *name = names ? names->mangled : "";
    text_append(key, name, strlen(name) + 1);
}

static void make_group_key(struct text *key, struct program *program, const struct group *group)
{
    text_truncate(key, 0);
    add_word(key, group->activity);
    add_name(key, place_names(grid_kernel(program, group->grid)));
    for (const struct frame *frame = group->frames.items; frame < group->frames.items + group->frames.count;
         frame++)
        if (frame->place->function || group->activity != ACTIVITY_DRIVER_CALL) {
            add_name(key, frame->site->names);
            add_word(key, site_position(frame->place, frame->site));
        }
}

static void match_groups(struct matching *matching)
{
    struct comparison *comparison = matching->comparison;
    struct text *key = &matching->key;
    struct map firsts = {0};
    for (int side = 0; side < 2; side++) {
        const groups *list = &comparison->cores[side].diagnosis->groups;
        for (size_t i = 0; i < list->count; i++) {
            make_group_key(key, matching->programs[side], list->items[i]);
            const struct group *first = map_get(&firsts, text_string(key), key->length);
            if (side == 0 && !first)
                map_put(&firsts, text_string(key), key->length, list->items[i]);
            size_t number = side && first ? first->number : comparison->changes.count;
            if (number == comparison->changes.count)
                ARRAY_ADD(&comparison->changes, (struct group_change){0});
            if (number < comparison->changes.count && !comparison->changes.items[number].groups[side])
                comparison->changes.items[number].groups[side] = list->items[i];
            if (side)
                matching->change_of[i] = number;
        }
    }
    map_free(&firsts, NULL);
}

// A warp may come back on another SM, so it goes by its threads. Two ranks number their launches apart.
static void make_warp_key(struct matching *matching, int side, struct thread_id thread)
{
    const struct block *block = thread.warp->block;
    const struct grid *grid = block->grid;
    struct text *key = &matching->key;
    text_truncate(key, 0);
    if (matching->comparison->is_one_process) {
        add_word(key, grid->device->row.id);
        add_word(key, grid->row.id);
    } else {
        add_name(key, place_names(grid_kernel(matching->programs[side], grid)));
    }
    text_append(key, (const char *)block->row.index, sizeof block->row.index);
    add_word(key, linear_xyz(thread.thread, grid->row.block_dim) / WARP_LANES);
}

static bool differ(struct wait_number a, struct wait_number b)
{
    return a.is_known && b.is_known && a.value != b.value;
}

static struct wait_number state_of(const struct wait *wait)
{
    return (struct wait_number){wait->mbarrier.word, wait->mbarrier.is_known};
}

static bool are_known(struct wait_number a, struct wait_number b)
{
    return a.is_known && b.is_known;
}

// Without those that the wait's own loop writes, such as its count of spins.
static enum movement compare_registers(struct matching *matching, const struct lane lanes[2],
                                       const struct slot_set *ignored)
{
    static const struct {
        enum bank_kind kind;
        unsigned first_slot;
    } banks[] = {{BANK_REGISTERS, SLOTS_REGISTERS}, {BANK_UNIFORM_REGISTERS, SLOTS_UNIFORM_REGISTERS}};
    bool any_is_known = false;
    for (size_t i = 0; i < COUNT_OF(banks); i++) {
        struct register_bank words[2];
        for (int side = 0; side < 2; side++)
            lane_read_bank(matching->programs[side]->core, &lanes[side], banks[i].kind, &words[side]);
        for (unsigned j = 0; j < MIN(words[0].count, words[1].count); j++) {
            any_is_known = true;
            if (words[0].words[j] != words[1].words[j] && !slots_have(ignored, banks[i].first_slot + j))
                return MOVEMENT_REGISTERS;
        }
    }
    return any_is_known ? MOVEMENT_NONE : MOVEMENT_UNKNOWN;
}

static enum movement compare_in_place(struct matching *matching, const struct group *group,
                                      const struct lane lanes[2], const struct wait waits[2])
{
    const struct wait *a = &waits[0], *b = &waits[1];
    bool is_one_process = matching->comparison->is_one_process;
    if (differ(a->value.wanted, b->value.wanted) || differ(a->value.seen, b->value.seen) ||
        differ(a->parity, b->parity) || differ(a->barrier, b->barrier) || differ(a->expected, b->expected) ||
        (is_one_process && (differ(a->address, b->address) || differ(state_of(a), state_of(b)))))
        return MOVEMENT_VALUES;
    if (!is_one_process)
        return group->activity == ACTIVITY_POLLING && !are_known(a->value.wanted, b->value.wanted)
                   ? MOVEMENT_UNKNOWN
                   : MOVEMENT_NONE;
    return group->activity == ACTIVITY_DRIVER_CALL ? MOVEMENT_UNKNOWN
                                                   : compare_registers(matching, lanes, &a->loop_writes);
}

static struct wait wait_of(struct program *program, const struct cohort *cohort, const struct group *group)
{
    struct wait wait;
    return cohort_wait(program, cohort, group, &wait) ? wait : (struct wait){0};
}

static void count_movement(struct group_change *change, uint32_t lanes, struct group_change example)
{
    bool is_first = true;
    for (enum movement movement = 0; movement < MOVEMENTS; movement++)
        is_first &= change->threads[movement] == 0;
    change->threads[example.most_telling] += (unsigned)__builtin_popcount(lanes);
    // Values say more than a place, and a place more than an absence.
    static const int weights[MOVEMENTS] = {[MOVEMENT_UNKNOWN] = 1,
                                           [MOVEMENT_GONE] = 2,
                                           [MOVEMENT_REGISTERS] = 3,
                                           [MOVEMENT_PLACE] = 4,
                                           [MOVEMENT_VALUES] = 5};
    if (!is_first && weights[example.most_telling] <= weights[change->most_telling])
        return;
    change->most_telling = example.most_telling;
    change->destination = example.destination;
    memcpy(change->waits, example.waits, sizeof change->waits);
}

// The lanes of a cohort stand at one place, and the first of those in both speaks for them.
static void compare_cohorts(struct matching *matching, const struct cohort *cohorts[2],
                            const struct group *owners[2])
{
    uint32_t common = cohorts[0]->lanes & cohorts[1]->lanes;
    struct group_change example = {.most_telling = MOVEMENT_PLACE, .destination = owners[1]};
    struct lane lanes[2];
    bool is_read = true;
    for (int side = 0; is_read && side < 2; side++) {
        struct thread_id thread = {cohorts[side]->first.warp, .lane = (uint32_t)__builtin_ctz(common)};
        if (!(is_read = thread_read_lane(matching->programs[side]->core, thread, &lanes[side])) ||
            !owners[side])
            continue;
        struct cohort part = *cohorts[side];
        part.first = lane_thread(&lanes[side]);
        part.lanes = common;
        example.waits[side] = wait_of(matching->programs[side], &part, owners[side]);
    }
    if (owners[1] && matching->change_of[owners[1]->number] == owners[0]->number)
        example.most_telling =
            is_read ? compare_in_place(matching, owners[0], lanes, example.waits) : MOVEMENT_UNKNOWN;
    count_movement(&matching->comparison->changes.items[owners[0]->number], common, example);
    matching->matched_threads += (unsigned)__builtin_popcount(common);
}

static void follow_cohort(struct matching *matching, const struct cohort *cohort, const struct group *group)
{
    const struct diagnosis *second = matching->comparison->cores[1].diagnosis;
    const struct cohort *all = second->census.cohorts.items, *end = all + second->census.cohorts.count;
    make_warp_key(matching, 0, cohort->first);
    const struct cohort *first = map_get(&matching->warps, text_string(&matching->key), matching->key.length);
    uint32_t left = cohort->lanes;
    for (const struct cohort *other = first; other && other < end && other->first.warp == first->first.warp;
         other++) {
        if (cohort->lanes & other->lanes)
            compare_cohorts(matching, (const struct cohort *[]){cohort, other},
                            (const struct group *[]){group, second->cohort_groups[other - all]});
        left &= ~other->lanes;
    }
    if (left)
        count_movement(&matching->comparison->changes.items[group->number], left,
                       (struct group_change){.most_telling = core_has_all_threads(second->program->core)
                                                                 ? MOVEMENT_GONE
                                                                 : MOVEMENT_UNKNOWN,
                                             .waits = {wait_of(matching->programs[0], cohort, group)}});
}

static void follow_threads(struct matching *matching)
{
    struct comparison *comparison = matching->comparison;
    const struct diagnosis *first = comparison->cores[0].diagnosis, *second = comparison->cores[1].diagnosis;
    for (size_t i = 0; i < second->census.cohorts.count; i++) {
        make_warp_key(matching, 1, second->census.cohorts.items[i].first);
        if (!map_get(&matching->warps, text_string(&matching->key), matching->key.length))
            map_put(&matching->warps, text_string(&matching->key), matching->key.length,
                    &second->census.cohorts.items[i]);
    }
    for (size_t i = 0; i < first->census.cohorts.count; i++)
        if (first->cohort_groups[i])
            follow_cohort(matching, &first->census.cohorts.items[i], first->cohort_groups[i]);
    if (core_has_all_threads(first->program->core) && !first->faults.list.count)
        comparison->new_threads =
            second->census.threads - MIN(matching->matched_threads, second->census.threads);
    for (size_t i = first->groups.count; i < comparison->changes.count; i++) {
        const struct group *group = comparison->changes.items[i].groups[1];
        if (group->wait)
            comparison->changes.items[i].waits[1] = *group->wait;
    }
}

static enum outcome judge(struct comparison *comparison)
{
    bool any_moved = comparison->new_threads, any_progress = any_moved, any_is_still = false;
    for (size_t i = 0; i < comparison->changes.count; i++) {
        const struct group_change *change = &comparison->changes.items[i];
        bool has_moved = change->most_telling > MOVEMENT_UNKNOWN,
             waits = change->groups[0] && group_waits(change->groups[0]);
        any_moved |= has_moved;
        any_progress |= (has_moved && waits) || change->threads[MOVEMENT_GONE];
        any_is_still |= change->threads[MOVEMENT_NONE] != 0;
        comparison->stuck_threads += waits && !has_moved ? change->threads[MOVEMENT_NONE] : 0;
    }
    if (comparison->cores[0].diagnosis->faults.list.count ||
        comparison->cores[1].diagnosis->faults.list.count)
        return OUTCOME_FAULT;
    if (!any_moved && (comparison->cores[0].diagnosis->verdict == VERDICT_UNKNOWN ||
                       comparison->cores[1].diagnosis->verdict == VERDICT_UNKNOWN ||
                       (comparison->changes.count && !any_is_still)))
        return OUTCOME_UNSURE;
    if (comparison->changes.count == 0)
        return OUTCOME_IDLE;
    if (!comparison->is_one_process)
        return any_moved ? OUTCOME_DIFFERENT : OUTCOME_ALIKE;
    return !any_moved                  ? OUTCOME_STUCK
           : !any_progress             ? OUTCOME_ONLY_RUNNING
           : comparison->stuck_threads ? OUTCOME_PARTLY_STUCK
                                       : OUTCOME_MOVED;
}

failure *compare_cores(struct comparison *comparison)
{
    struct compared_core *cores = comparison->cores;
    describe(&cores[0]);
    describe(&cores[1]);
    comparison->is_one_process = are_one_process(cores);
    if (comparison_seconds(comparison).present && cores[1].time.value < cores[0].time.value) {
        struct compared_core later = cores[0];
        cores[0] = cores[1];
        cores[1] = later;
    }
    struct matching matching = {comparison,
                                {cores[0].diagnosis->program, cores[1].diagnosis->program},
                                .change_of =
                                    heap_alloc(cores[1].diagnosis->groups.count + 1, sizeof(size_t))};
    if (matching.change_of)
        match_groups(&matching);
    if (matching.change_of && !heap_ran_out())
        follow_threads(&matching);
    comparison->outcome = judge(comparison);
    map_free(&matching.warps, NULL);
    text_free(&matching.key);
    free(matching.change_of);
    return unless_out_of_memory(NULL);
}

void comparison_free(struct comparison *comparison)
{
    free(comparison->changes.items);
}
