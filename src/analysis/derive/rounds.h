// Whether a lane may have run an instruction more than once.
#ifndef ANALYSIS_DERIVE_ROUNDS_H
#define ANALYSIS_DERIVE_ROUNDS_H

#include "analysis/derive/slice.h"

enum { MOST_LOOPS = 8, MOST_CARRIED = 16 };

struct carrying_loop {
    struct scene *scene;
    struct flow_node *top;
    struct term *is_first;
    struct term *repeats, *is_latest; // what must hold of a round that another follows, or that none does
    struct term *carried[MOST_CARRIED];
    unsigned carried_count;
};

// The loops that the wanted terms depend on, outer and earlier ones first.
struct rounds {
    struct carrying_loop loops[MOST_LOOPS];
    unsigned count;
};

// The wanted terms and their sources must have been marked as related.
void rounds_prepare(struct rounds *rounds, struct scene *scene, struct position position);
// Lists each loop's carried terms, once all have been sliced.
void rounds_gather(struct rounds *rounds);
// Where a loop would end in its first round, tells the solver that it is in that one. The solver must not yet
// know anything of the latest round.
void rounds_try(const struct rounds *rounds, struct solver *solver);
// Whether the solver has the first and the latest value of a counter that differs in every round.
bool rounds_are_counted(const struct carrying_loop *loop);
// Tells the solver that the loops from `inner` outwards, up to before `end`, carry their first values in that
// scene. False, with nothing changed, when that cannot be.
bool rounds_try_first(struct solver *solver, const struct scene *scene, uint32_t inner, uint32_t end);
// Does so for each loop around the stop that a counter shows to be in its first round.
void rounds_read_stop(struct solver *solver, const struct scene *after);
// Whether the outermost `depth` loops around the position are in their first round, as the solver has left
// the terms: a counter of each still has its first value.
bool rounds_are_first(struct scene *scene, struct position position, unsigned depth);

#endif
