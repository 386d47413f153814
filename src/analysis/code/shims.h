// Inlined functions that only pass their arguments on to another.
#ifndef ANALYSIS_CODE_SHIMS_H
#define ANALYSIS_CODE_SHIMS_H

#include "eval/frames.h"

// As far as the line table shows: all of its code is that of one call, apart from moves. False for a real
// call, and with -G.
bool frame_only_forwards(const struct frame *frame);

#endif
