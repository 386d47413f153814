// What one instruction leaves in a slot: by arithmetic, from memory, or from another lane.
#ifndef ANALYSIS_DERIVE_RESULTS_H
#define ANALYSIS_DERIVE_RESULTS_H

#include "analysis/derive/scene.h"

// In a lane that runs it. NULL for a word of the stack that it turns out to leave alone.
struct term *result_in(const struct reading *reading, uint32_t slot);

#endif
