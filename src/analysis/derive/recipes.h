// Instructions, prepared for being run many times on values of which some are lost.
#ifndef ANALYSIS_DERIVE_RECIPES_H
#define ANALYSIS_DERIVE_RECIPES_H

#include "analysis/derive/flow.h"
#include "analysis/derive/survivors.h"

// A rough value comes from the float arithmetic that a division begins with. The hardware's may differ.
enum grade { GRADE_LOST, GRADE_ROUGH, GRADE_EXACT };

struct graded {
    uint64_t number;
    enum grade grade;
};

static inline bool is_exactly(struct graded value, uint64_t number)
{
    return value.grade == GRADE_EXACT && value.number == number;
}

// The registers, and then the first words that the kernel spills.
enum { CELL_COUNT = FIRST_SPILL + 256 };

// A guard whose value is lost gets a name. What is written under it holds for later instructions under it.
struct cell {
    uint32_t word;
    uint16_t given; // twice the guard's name, plus 1 if negated; or 0
    uint8_t grade;
};

struct cells {
    struct cell of[CELL_COUNT];
    uint16_t names[SLOT_COUNT - SLOTS_PREDICATES]; // or 0
};

struct recipe {
    enum family family;
    enum sass_operation operation;
    bool falls_through;
    bool is_contested; // it writes what the warp shares, under a guard that each lane has for itself
    uint32_t target;   // the instruction that it names, or NOWHERE
    struct condition condition;
    struct term *guard; // the condition, with a branch's source
    struct slot_result {
        unsigned slot;
        struct term *term; // NULL when it is not known
    } * results;
    unsigned result_count;
};

struct recipes {
    const struct flow *flow;     // of the kernel. Its graph may also have functions that it calls
    struct survivors *survivors; // for what the launch gives
    struct terms terms;
    struct recipe **by_number;
    uint16_t names, given; // the last that was given out; the guard of the instruction that is being run
};

// False when memory runs out. The recipes must be zeroed, and are closed in any case.
bool recipes_open(struct recipes *recipes, const struct flow *flow, struct survivors *survivors);
void recipes_close(struct recipes *recipes);
// It lasts until the next call. NULL when memory runs out.
const struct recipe *recipe_at(struct recipes *recipes, uint32_t number);
// Begins to run it, and says whether its guard holds.
struct graded recipe_begin(struct recipes *recipes, const struct recipe *recipe, struct cells *cells);
// For an access of the instruction that was begun.
struct graded recipe_address(struct recipes *recipes, const struct cells *cells,
                             const struct memory_operand *operand, struct graded *condition);
// Writes its results.
void recipe_apply(struct recipes *recipes, const struct recipe *recipe, struct graded guard,
                  struct cells *cells);
// Forgets what a function whose code is not followed may write.
void cells_call(struct cells *cells);
// Keeps what both have. False when that is all that `cells` had.
bool cells_merge(struct cells *cells, const struct cells *other);

#endif
