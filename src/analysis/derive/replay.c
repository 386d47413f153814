#include "analysis/derive/replay.h"

enum { MOST_WORK = 12000 }; // terms looked at, for one lane

static struct replayed as_solved(const struct term *term)
{
    return (struct replayed){term->known.value, .is_known = term_is_known(term)};
}

static bool is_known_as(struct replayed one, uint64_t value)
{
    return one.is_known && one.value == value;
}

static struct replayed combine(const struct term *term, const struct replayed operands[MOST_OPERANDS])
{
    uint64_t values[MOST_OPERANDS] = {0}, decisive = term->kind == TERM_OR ? width_mask(term->width) : 0;
    if (term->kind == TERM_SELECT && operands[0].is_known)
        return operands[2 - operands[0].value];
    if ((term->kind == TERM_AND || term->kind == TERM_OR) &&
        (is_known_as(operands[0], decisive) || is_known_as(operands[1], decisive)))
        return (struct replayed){decisive, .is_known = true};
    bool is_known = term->kind >= TERM_SAME && (term->kind != TERM_CARRY || term->detail == CARRY_ONLY);
    for (unsigned i = 0; i < MOST_OPERANDS && term->operands[i]; i++) {
        values[i] = operands[i].value;
        is_known &= operands[i].is_known;
    }
    return (struct replayed){is_known ? term_compute(term, values) : 0, .is_known = is_known};
}

// The solver knows the latest round, which holds for the others only in what does not vary.
static struct replayed value_of(struct replay *replay, const struct carrying_loop *loop,
                                const struct term *term)
{
    struct replayed *kept = &replay->values[term->index], operands[MOST_OPERANDS] = {0};
    if (kept->time == replay->now || (kept->time >= replay->start && !kept->varies))
        return *kept;
    *kept = (struct replayed){.time = replay->now, .varies = true};
    if (replay->work_left == 0)
        return *kept;
    replay->work_left--;
    bool varies = rounds_birth_node(term, loop->scene) >= loop->top;
    for (unsigned i = 0; i < MOST_OPERANDS && term->operands[i]; i++) {
        operands[i] = value_of(replay, loop, term->operands[i]);
        varies |= operands[i].varies;
    }
    *kept = varies ? combine(term, operands) : as_solved(term);
    kept->time = replay->now;
    kept->varies = varies;
    return *kept;
}

// What the loop's carried terms hold in one round.
struct round {
    struct replayed values[MOST_CARRIED];
    bool is_first;
};

static void enter(struct replay *replay, const struct carrying_loop *loop, const struct round *round)
{
    replay->now++;
    for (unsigned i = 0; i < loop->carried_count; i++)
        replay->values[loop->carried[i]->index] =
            (struct replayed){round->values[i].value, replay->now, round->values[i].is_known, true};
}

static bool try_round(struct solver *solver, const struct carrying_loop *loop, const struct round *round)
{
    bool fits = !round->is_first || solver_try(solver, loop->is_first, (struct bits){1, 1});
    for (unsigned i = 0; fits && i < loop->carried_count; i++)
        fits = !round->values[i].is_known ||
               solver_try(solver, loop->carried[i], (struct bits){round->values[i].value, UINT32_MAX});
    return fits;
}

static bool find_round(struct replay *replay, struct solver *solver, const struct carrying_loop *loop)
{
    struct round round = {.is_first = true}, found;
    size_t mark = solver->changes.count;
    unsigned fitting = 0, lost = 0;
    for (unsigned i = 0; i < loop->carried_count; i++) {
        round.values[i] = as_solved(loop->carried[i]->first);
        lost += loop->carried[i]->is_related && !term_is_known(loop->carried[i]);
    }
    bool is_counted = lost && rounds_are_counted(loop);
    replay->start = replay->now + 1;
    for (; lost && fitting < 2 && replay->work_left; round.is_first = false) {
        size_t visits = solver->visits;
        enter(replay, loop, &round);
        if (!is_known_as(value_of(replay, loop, loop->is_latest), 0) && try_round(solver, loop, &round)) {
            found = round;
            fitting++;
        }
        replay->work_left -= MIN(replay->work_left, 1 + solver->visits - visits);
        solver_undo(solver, mark);
        if ((is_counted && fitting) || is_known_as(value_of(replay, loop, loop->repeats), 0))
            return fitting == 1 && try_round(solver, loop, &found);
        for (unsigned i = 0; i < loop->carried_count; i++)
            round.values[i] = value_of(replay, loop, loop->carried[i]->next);
    }
    return false;
}

void replay_rounds(struct replay *replay, struct solver *solver, const struct rounds *rounds,
                   const struct term *wanted)
{
    size_t left = MOST_WORK;
    for (unsigned i = 0; i < rounds->count && !term_is_known(wanted); i++) {
        // A long loop leaves some for the others.
        left -= replay->work_left = left / 2;
        if (find_round(replay, solver, &rounds->loops[i]))
            solver_guess(solver, false);
        left += replay->work_left;
    }
}
