// The stretches of code that a lane ran: from its callers' beginnings to an instruction, and from there to
// where it stands.
#ifndef ANALYSIS_DERIVE_COURSE_H
#define ANALYSIS_DERIVE_COURSE_H

#include "analysis/derive/assumption.h"
#include "analysis/derive/slice.h"
#include "analysis/derive/survivors.h"

// A scene, up to a position in it.
struct stretch {
    struct scene *scene;
    struct position end;
};

struct course {
    struct stack_view stack;
    struct stretch before;
    // Their scenes are NULL when no way leads to where the lane stands. They differ when it has left the
    // instruction's function: then `after` ends at the return or the call, and `last` where the lane stands.
    struct stretch after, last;
    unsigned frame; // of the stack, that `last` ends in
    // The registers may be those of a later call of the function than the one that ran the instruction.
    bool may_be_later_call;
};

// The stack must be filled in. False when the instruction's code is not known, or memory runs out.
bool course_open(struct course *course, struct slicer *slicer, const struct place *at,
                 enum assumption assumption);
// Whether lanes may have come to the instruction in several groups, which were joined again before the stop.
bool course_may_have_rejoined(const struct course *course);

#endif
