// Stretches of a lane's run, the state that slicing them shares, and the leaves that arise in them.
#ifndef ANALYSIS_DERIVE_SCENE_H
#define ANALYSIS_DERIVE_SCENE_H

#include "analysis/derive/flow.h"
#include "analysis/derive/lift.h"
#include "analysis/derive/solver.h"
#include "eval/program.h"

enum {
    STEPS_PER_TERM = 15, // instructions lifted and blocks passed
    DEEPEST_SLICE = 400,
    MEMO_SIZE = 1 << 13,
};

// Slots from here on are the other words of the stack. Their offsets count from the first stack pointer, less
// this reach.
enum { FIRST_STACK_SLOT = SPILLS_END, STACK_REACH = 1 << 24 };

struct position {
    uint32_t node, number; // just before that instruction, which may be the node's end
};

// A stretch of one function's run.
struct scene {
    struct slicer *slicer;
    unsigned id;
    const struct place *place; // any in the function
    struct flow flow;
    // The values at the root are those at `since` in `earlier`. Without that, they are unknown.
    struct scene *earlier;
    struct position since;
    uint32_t loop; // the innermost one around the instruction of interest, or after that, around the stop
    bool is_after; // it follows the instruction of interest
    bool is_after_return;      // from the call at its root, which `earlier` is the inside of
    const struct scene *frame; // the first scene of the same run of the function
    struct term *delivers; // whether that instruction wrote its results; NULL where it makes no difference
};

struct memo {
    uint64_t key;
    struct term *term;
};

// A branch whose condition has a name, and is sliced only if there is room in the end.
struct postponed {
    struct term *name;
    struct scene *scene;
    uint32_t node;
};

struct slicer {
    struct terms terms;
    size_t most_terms;
    size_t steps; // left
    // From these counts of terms on, branches are postponed; joins and the stack are not followed; nothing
    // is.
    size_t branches_until, joins_until, results_until;
    ARRAY(struct postponed) postponed; // the owner frees the items
    ARRAY(struct term *) carried;      // likewise. Some have since turned out not to change
    unsigned depth, scene_count;
    bool gave_up;
    struct solver *launch;          // while it knows only what holds for the whole grid; then NULL
    struct term *stack_root;        // the first stack pointer; NULL until it is met
    const struct scene *stop_frame; // the frame that the lane stands in
    ARRAY(uint32_t) stack_slots;    // that loads were traced through; the owner frees the items
    size_t memo_count;
    struct memo memos[MEMO_SIZE];
};

// An instruction, with the means to read its sources. It must stay where it is.
struct reading {
    struct lifting lifting;
    struct instruction instruction;
    struct scene *scene;
    struct position position;
    struct term *guard;
};

// Whether the lanes of a warp share it.
bool slot_is_uniform(uint32_t slot);
unsigned slot_width(uint32_t slot);
// NULL when memory runs out.
struct scene *scene_open(struct slicer *slicer, const struct place *place, struct graph *graph,
                         const struct flow_plan *plan);
// Its node is NOWHERE when the scene does not reach the instruction.
struct position scene_position(const struct scene *scene, uint32_t number);
// How many loops hold both the instruction and the instruction of interest.
unsigned scene_loop_depth(const struct scene *scene, uint32_t number);
// Whether the innermost loop that holds the instruction is one of those.
bool scene_loop_is_around(const struct scene *scene, uint32_t number);

// Tells apart the leaves that arise at one instruction for one slot.
enum leaf { LEAF_RESULT, LEAF_BEFORE, LEAF_CHOICE, LEAF_BRANCH };

// A model for term_intern.
struct term scene_leaf(struct scene *scene, enum term_kind kind, enum leaf leaf, uint32_t number,
                       uint32_t slot);
struct term *scene_unknown(struct scene *scene, enum leaf leaf, uint32_t number, uint32_t slot);

#endif
