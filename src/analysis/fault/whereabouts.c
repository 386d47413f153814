// Where a fault happened. A warp runs on after a fault, so its stack may show a later place.
#include "analysis/code/library.h"
#include "analysis/code/same_place.h"
#include "analysis/fault/fault.h"

// The chain, then the stack from frame `first` on.
static struct frames joined(struct arena *arena, struct frames chain, struct frames stack, size_t first)
{
    size_t count = chain.count + stack.count - first;
    struct frame *items = ARENA_NEW(arena, struct frame, count);
    for (size_t i = 0; items && i < count; i++) {
        const struct frame *frame = i < chain.count ? &chain.items[i] : &stack.items[first + i - chain.count];
        items[i] = (struct frame){frame->place, frame->site};
    }
    return (struct frames){items, items ? count : 0, arena};
}

void find_whereabouts(struct program *program, struct fault *fault)
{
    struct whereabouts *where = &fault->where;
    struct frames stack = fault->frames,
                  chain = fault->kind == VERDICT_TRAP || !stack.count ? fault->site_frames : fault->location;
    chain = chain.count ? chain : fault->location;
    const struct place *raised = chain.count ? chain.items->place : NULL,
                       *stop = stack.count ? stack.items->place : NULL;
    // A trap stops its warp at once, so the variables there are still those of the trap.
    where->is_stop = stop && (!raised || places_have_same_lines(raised, stop) ||
                              (fault->kind == VERDICT_TRAP && frames_have_variables(stack)));
    if (where->is_stop) {
        where->frames = joined(&program->arena, (struct frames){0}, stack, 0);
    } else {
        bool has_same_callers = stop && raised->function == stop->function;
        where->frames =
            joined(&program->arena, chain, stack, has_same_callers ? stop->site_count : stack.count);
        where->ran_on = stop && (!has_same_callers || frames_have_variables(stack));
    }
    size_t own = first_user_frame(where->frames);
    where->own = own < where->frames.count ? own : 0;
}
