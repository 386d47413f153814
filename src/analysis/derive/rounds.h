// Whether a lane may have run an instruction more than once.
#ifndef ANALYSIS_DERIVE_ROUNDS_H
#define ANALYSIS_DERIVE_ROUNDS_H

#include "analysis/derive/slice.h"

enum { MOST_LOOPS = 8, MOST_CARRIED = 16 };

struct carrying_loop {
    struct scene *scene;
    uint32_t top; // its first node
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

bool rounds_is_carried_at(const struct term *term, const struct scene *scene, uint32_t top);
// The top of the scene's loop that carries the term, or 0.
uint32_t rounds_top_of(const struct term *term, const struct scene *scene);
// A loop's nodes come after its top, so a leaf is the same in all its rounds if this is lower.
uint32_t rounds_birth_node(const struct term *term, const struct scene *scene);
// What must hold of a round that another follows.
struct term *rounds_repeats(struct scene *scene, uint32_t node);

// The wanted terms and their sources must have been marked as related.
void rounds_prepare(struct rounds *rounds, struct scene *scene, struct position position);
// Lists each loop's carried terms, once all have been sliced.
void rounds_gather(struct rounds *rounds);
// Where a loop would end in its first round, tells the solver that it is in that one. The solver must not yet
// know anything of the latest round.
void rounds_try(const struct rounds *rounds, struct solver *solver);
// Whether the solver has the first and the latest value of a counter that differs in every round.
bool rounds_are_counted(const struct carrying_loop *loop);
// Whether such a counter of the loop with that top still has its first value.
bool rounds_counter_is_first(const struct scene *scene, uint32_t top);
// Whether the outermost `depth` loops around the position are in their first round, as the solver has left
// the terms: a counter of each still has its first value.
bool rounds_are_first(struct scene *scene, struct position position, unsigned depth);

#endif
