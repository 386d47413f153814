#include "analysis/hang/standing.h"

#include "analysis/hang/collective.h"
#include "cubin/label.h"

// The groups of one kernel.
struct kernel_state {
    const struct group *largest, *waiting, *hopeless;
    bool polls, runs, is_unknown;
};

struct survey {
    const struct diagnosis *diagnosis;
    struct exchange *exchanges;
    struct awaited_step (*steps)[MOST_STEPS]; // by exchange
    size_t exchange_count;
    struct exchange **polled; // by group; NULL for one that polls for no peer
};

const char *own_work_name(enum own_work work)
{
    static const char *const names[OWN_WORK_KINDS] = {"none", "unknown", "running", "stuck", "hopeless"};
    return names[work];
}

static bool polls_for_peer(const struct group *group)
{
    return group->activity == ACTIVITY_POLLING && group->polled_space != SPACE_SHARED;
}

// The number types come first in a configuration. A short name has none, and keeps its arguments in the
// title.
static const char *types_of(struct program *program, const struct group *group)
{
    const char *all = group->label.configuration, *arguments = strchr(group->label.title, '<');
    if (!all && arguments && !strchr(group->label.text, '[') && arguments[1])
        return arena_string(&program->arena, arguments + 1, strlen(arguments) - strlen("<>"));
    return !all || starts_with(all, "shape ") || starts_with(all, "values ")
               ? NULL
               : arena_string(&program->arena, all, strcspn(all, ";"));
}

static struct exchange exchange_named_by(struct program *program, const struct group *group)
{
    for (size_t i = group->frames.count; i--;) {
        const struct names *names = group->frames.items[i].site->names;
        if (names && is_nccl_function(names->qualified))
            return (struct exchange){names->qualified};
    }
    return (struct exchange){group->label.qualified, types_of(program, group)};
}

// NULL when there are too many.
static struct exchange *join_exchange(struct survey *survey, const struct group *group)
{
    struct exchange named = exchange_named_by(survey->diagnosis->program, group);
    for (struct exchange *one = survey->exchanges; one < survey->exchanges + survey->exchange_count; one++)
        if (same_text(one->name, named.name) && same_text(one->type, named.type))
            return one;
    if (survey->exchange_count == MOST_EXCHANGES)
        return NULL;
    named.steps = survey->steps[survey->exchange_count];
    survey->exchanges[survey->exchange_count] = named;
    return &survey->exchanges[survey->exchange_count++];
}

// Where the block's step belongs among the first blocks: maybe past the end.
static size_t place_of_block(const struct exchange *exchange, uint64_t block)
{
    size_t place = 0;
    while (place < exchange->step_count && exchange->steps[place].block < block)
        place++;
    return place;
}

// A wait for exactly zero or all ones is for an empty slot, as where NCCL exchanges pointers.
static bool is_step(const struct awaited_value *value)
{
    uint64_t wanted = value->wanted.value;
    if (!value->wanted.is_known || value->mask || value->is_float)
        return false;
    return value->relation == MODIFIER_GE || value->relation == MODIFIER_GT ||
           (value->relation == MODIFIER_EQ && wanted && wanted != UINT32_MAX && wanted != UINT64_MAX);
}

static void note_step(struct survey *survey, struct exchange *exchange, const struct cohort *cohort,
                      const struct group *group)
{
    const struct block *owner = cohort->first.warp->block;
    uint64_t block = linear_xyz(owner->row.index, owner->grid->row.grid_dim);
    size_t place = place_of_block(exchange, block);
    struct wait wait;
    if (place == MOST_STEPS || !cohort_wait(survey->diagnosis->program, cohort, group, &wait))
        return;
    struct awaited_value value = wait.value;
    if (!is_step(&value))
        return;
    value.wanted.value += value.relation == MODIFIER_GT;
    struct awaited_step *steps = survey->steps[exchange - survey->exchanges];
    if (place == exchange->step_count || steps[place].block != block) {
        exchange->step_count = MIN(exchange->step_count + 1, (size_t)MOST_STEPS);
        memmove(steps + place + 1, steps + place, (exchange->step_count - 1 - place) * sizeof *steps);
    } else if (steps[place].wanted <= value.wanted.value) {
        return;
    }
    steps[place] = (struct awaited_step){
        block, value.wanted.value, {value.seen.is_known, value.seen.value}, value.relation != MODIFIER_EQ};
}

static struct kernel_state *state_of(struct program *program, struct map *kernels, const struct group *group)
{
    uintptr_t key = (uintptr_t)place_names(grid_kernel(program, group->grid));
    struct kernel_state *state = map_get(kernels, &key, sizeof key);
    if (!state && (state = map_put_new(kernels, &key, sizeof key, sizeof *state)))
        state->largest = group;
    return state;
}

static void add_to_state(struct kernel_state *state, const struct group *group)
{
    state->polls |= polls_for_peer(group);
    state->runs |= group->activity == ACTIVITY_RUNNING;
    state->is_unknown |= group->activity == ACTIVITY_RUNNING && group->frames.count &&
                         !place_code(group->frames.items->place).bytes.size;
    state->waiting = !state->waiting && group_waits(group) ? group : state->waiting;
    state->hopeless = !state->hopeless && group->wait && group->wait->never_ends ? group : state->hopeless;
}

static enum own_work work_of(const struct kernel_state *state)
{
    return state->hopeless                  ? OWN_HOPELESS
           : state->polls                   ? OWN_NONE
           : state->is_unknown              ? OWN_UNKNOWN
           : state->waiting && !state->runs ? OWN_STUCK
                                            : OWN_RUNNING;
}

static void judge_kernel(struct survey *survey, const struct kernel_state *state, struct standing *standing,
                         const struct group **own_group)
{
    enum own_work work = work_of(state);
    if (work == OWN_RUNNING && launches_collective(state->largest->label.qualified)) {
        join_exchange(survey, state->largest);
    } else if (work > standing->own_work) {
        standing->own_work = work;
        standing->own_kernel = state->largest->label.text;
        *own_group = work == OWN_HOPELESS ? state->hopeless
                     : work == OWN_STUCK  ? state->waiting
                                          : state->largest;
    }
}

struct standing standing_of(const struct diagnosis *diagnosis, const struct group **own_group)
{
    struct program *program = diagnosis->program;
    const groups *list = &diagnosis->groups;
    struct survey survey = {diagnosis, ARENA_NEW(&program->arena, struct exchange, MOST_EXCHANGES),
                            arena_alloc(&program->arena, MOST_EXCHANGES, sizeof *survey.steps),
                            .polled = ARENA_NEW(&program->arena, struct exchange *, list->count + 1)};
    struct standing standing = {survey.exchanges};
    if (!survey.exchanges || !survey.steps || !survey.polled)
        return standing;
    struct map kernels = {0};
    for (size_t i = 0; i < list->count; i++) {
        struct kernel_state *state = state_of(program, &kernels, list->items[i]);
        if (state)
            add_to_state(state, list->items[i]);
        if (polls_for_peer(list->items[i]) && (survey.polled[i] = join_exchange(&survey, list->items[i])))
            survey.polled[i]->polls = true;
    }
    for (size_t i = 0; i < list->count; i++) {
        const struct kernel_state *state = state_of(program, &kernels, list->items[i]);
        if (state && state->largest == list->items[i])
            judge_kernel(&survey, state, &standing, own_group);
    }
    map_free(&kernels, NULL);
    for (size_t i = 0; i < diagnosis->census.cohorts.count; i++) {
        const struct group *group = diagnosis->cohort_groups[i];
        if (group && survey.polled[group->number])
            note_step(&survey, survey.polled[group->number], &diagnosis->census.cohorts.items[i], group);
    }
    standing.exchange_count = survey.exchange_count;
    return standing;
}
