#include "analysis/derive/cases.h"

enum { MOST_WORK = 150000, MOST_PASSES = 3 }; // terms looked at

// False when that case cannot be.
static bool wanted_if(struct solver *solver, struct term *choice, bool value, const struct term *wanted,
                      struct bits *bits)
{
    size_t mark = solver->changes.count;
    bool can_be = solver_try(solver, choice, (struct bits){value, 1});
    *bits = wanted->known;
    solver_undo(solver, mark);
    return can_be;
}

// Whether anything was learnt.
static bool split(struct cases *cases, struct solver *solver, struct term *choice, struct term *wanted)
{
    size_t mark = solver->changes.count, visits = solver->visits;
    struct bits a, b;
    if (term_is_known(choice) || term_is_known(wanted) || cases->work > MOST_WORK)
        return false;
    bool can_hold = wanted_if(solver, choice, true, wanted, &a),
         can_fail = wanted_if(solver, choice, false, wanted, &b);
    if (can_hold != can_fail)
        solver_try(solver, choice, (struct bits){can_hold, 1});
    else if (can_hold)
        solver_try(solver, wanted, (struct bits){a.value, a.mask & b.mask & ~(a.value ^ b.value)});
    cases->work += solver->visits - visits;
    return solver->changes.count > mark;
}

void cases_split(struct cases *cases, struct solver *solver, struct term *wanted)
{
    const struct terms *terms = solver->terms;
    for (unsigned i = 0; i < cases->useful_count; i++)
        split(cases, solver, cases->useful[i], wanted);
    bool has_learnt = true;
    for (unsigned pass = 0; pass < MOST_PASSES && has_learnt && !term_is_known(wanted); pass++) {
        bool is_tried[MOST_TERMS + 1] = {false};
        has_learnt = false;
        for (size_t i = 0; i < terms->count; i++) {
            struct term *term = terms->all[i];
            if (term->kind != TERM_SELECT || !term->is_related || is_tried[term->operands[0]->index])
                continue;
            is_tried[term->operands[0]->index] = true;
            if (!split(cases, solver, term->operands[0], wanted))
                continue;
            has_learnt = true;
            if (cases->useful_count < MOST_USEFUL)
                cases->useful[cases->useful_count++] = term->operands[0];
        }
    }
}
