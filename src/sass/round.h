// The ways round a small loop, and how values flow along them. Its instructions are called steps, and are
// numbered from the loop's header.
#ifndef SASS_ROUND_H
#define SASS_ROUND_H

#include "sass/graph.h"
#include "sass/wrappers.h"

enum { LONGEST_ROUND = 512, MOST_CELLS = 64, MOST_ACCESS_WORDS = 4 };

struct step_set {
    uint64_t words[LONGEST_ROUND / 64];
};

// A variable is a slot or, from SLOT_COUNT on, a word of memory that the loop stores to.
enum { NO_VARIABLE = SLOT_COUNT + MOST_CELLS };

struct step {
    struct instruction instruction;
    uint32_t number;  // in the graph
    uint32_t next[2]; // the step after it, and a branch's target; NOWHERE outside the round
    bool leaves;      // the round can end here
    struct step_set previous;
    struct slot_set writes;
    unsigned cells[MOST_ACCESS_WORDS]; // the variables that it stores or loads
    // The steps whose results come to it, however indirectly.
    struct step_set data;    // through sources and guards
    struct step_set origins; // through sources and addresses
    struct step_set address; // those of `origins` that come through its own address
};

struct round {
    struct graph *graph;
    const struct callees *callees;
    ARRAY(struct step) steps;
    struct slot_set writes;
    struct slot_set borrowed; // by wrappers while they run
    bool omits_work;          // blocks of the loop were left out, other than those that only make a call
};

// A call to a wrapper is read as the instruction that it wraps, and any other instruction as itself.
void round_decode(const struct round *round, uint32_t number, struct wrapper *decoded);
// Makes the round of the blocks that lie on a way from the loop's header back to it. `admits` chooses among
// them. False when there is no such way, or it is too long. free(round->steps.items) ends it either way.
bool round_find(struct round *round, uint32_t loop, bool (*admits)(void *context, uint32_t block),
                void *context);
// Fills in the flow of values.
void round_trace(struct round *round);

// The steps whose write to the variable may be the last before `step`.
struct step_set round_definitions(const struct round *round, uint32_t step, unsigned variable);
// The same for all words of an operand, with the steps that their data came from.
struct step_set round_operand_data(const struct round *round, uint32_t step, const struct operand *operand);
// The steps before which the slot holds what one of those definitions gave it, once the lane has been round.
struct step_set round_keeping(const struct round *round, unsigned slot, const struct step_set *definitions);
// Whether the step may feed on what it gave in an earlier round, and not only within an inner loop.
bool round_carries(const struct round *round, uint32_t step);
// What follows from `step`, itself included, before the header comes again. It does not pass `avoided`.
struct step_set round_following(const struct round *round, uint32_t step, uint32_t avoided);

// The lowest member from `from` on, or NOWHERE.
uint32_t steps_next(const struct step_set *set, uint32_t from);
unsigned steps_count(const struct step_set *set);
bool steps_meet(const struct step_set *a, const struct step_set *b);
// Whether it grew.
bool steps_add_all(struct step_set *set, const struct step_set *more);

#define FOR_EACH_STEP(name, set) \
    for (uint32_t name = steps_next(set, 0); (name) != NOWHERE; (name) = steps_next(set, (name) + 1))

static inline bool steps_have(const struct step_set *set, uint32_t step)
{
    return set->words[step / 64] >> step % 64 & 1;
}

static inline void steps_add(struct step_set *set, uint32_t step)
{
    set->words[step / 64] |= UINT64_C(1) << step % 64;
}

static inline bool same_place(const struct memory_operand *a, const struct memory_operand *b)
{
    return a->space == b->space && a->base == b->base && a->uniform == b->uniform && a->offset == b->offset;
}

#endif
