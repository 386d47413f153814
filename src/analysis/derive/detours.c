#include "analysis/derive/detours.h"

// The last top before that node whose loop carries anything, or 0.
static uint32_t top_before(const struct scene *scene, uint32_t node)
{
    uint32_t top = 0;
    for (size_t i = 0; i < scene->slicer->carried.count; i++) {
        uint32_t own = rounds_top_of(scene->slicer->carried.items[i], scene);
        top = own < node ? MAX(top, own) : top;
    }
    return top;
}

static void prepare(struct detours *detours, struct scene *after)
{
    const struct terms *terms = &after->slicer->terms;
    for (uint32_t top = NOWHERE;
         !detours->is_prepared && detours->count < MOST_LOOPS && (top = top_before(after, top));)
        detours->loops[detours->count++] = (struct detour){top, rounds_repeats(after, top)};
    detours->is_prepared = true;
    for (; detours->count && detours->dated < terms->count; detours->dated++) {
        const struct term *term = terms->all[detours->dated];
        uint32_t *latest = &detours->latest[term->index];
        *latest = rounds_birth_node(term, after);
        for (unsigned i = 0; i < MOST_OPERANDS && term->operands[i]; i++)
            *latest = MAX(*latest, detours->latest[term->operands[i]->index]);
    }
}

// The loop's terms are made to stand for the round before, which must have left what is carried now.
static bool may_have_come_round(const struct detours *detours, struct solver *solver,
                                const struct scene *after, const struct detour *loop)
{
    size_t mark = solver->changes.count;
    for (size_t i = 0; i < detours->dated; i++)
        if (detours->latest[i] >= loop->top)
            solver_forget(solver, solver->terms->all[i]);
    size_t end = solver->changes.count;
    bool fits = solver_try(solver, loop->repeats, (struct bits){1, 1});
    for (size_t i = mark; fits && i < end; i++) {
        struct change now = solver->changes.items[i];
        if (rounds_is_carried_at(now.term, after, loop->top) && now.term->next)
            fits = solver_try(solver, now.term->next, now.before);
    }
    solver_undo(solver, mark);
    return fits;
}

static void carry_first_values(struct solver *solver, const struct scene *after, uint32_t top)
{
    // A pair of terms that are equal by this may make another pair so.
    for (size_t mark = SIZE_MAX; mark != solver->changes.count;) {
        mark = solver->changes.count;
        for (size_t i = 0; i < after->slicer->carried.count; i++) {
            struct term *term = after->slicer->carried.items[i];
            if (rounds_is_carried_at(term, after, top) && solver_try(solver, term, term->first->known))
                solver_try(solver, term->first, term->known);
        }
    }
}

void detours_rule_out(struct detours *detours, struct solver *solver, struct scene *after,
                      const struct term *wanted)
{
    prepare(detours, after);
    solver_settle(solver);
    for (unsigned i = 0; i < detours->count && !term_is_known(wanted); i++)
        if (rounds_counter_is_first(after, detours->loops[i].top) ||
            !may_have_come_round(detours, solver, after, &detours->loops[i]))
            carry_first_values(solver, after, detours->loops[i].top);
}
