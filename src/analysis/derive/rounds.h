// Whether a lane may have run an instruction more than once.
#ifndef ANALYSIS_DERIVE_ROUNDS_H
#define ANALYSIS_DERIVE_ROUNDS_H

#include "analysis/derive/slice.h"

// Whether the outermost `depth` loops around the position are in their first round, as the solver has left
// the terms: a counter of each still has its first value.
bool rounds_are_first(struct scene *scene, struct position position, unsigned depth);
// Whether the function may have returned and been called anew, on a short way from the scene's root to `stop`.
bool may_be_called_again(const struct scene *after, struct position stop);

#endif
