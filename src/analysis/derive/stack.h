// The words of a thread's stack, followed like registers from their stores to their loads.
#ifndef ANALYSIS_DERIVE_STACK_H
#define ANALYSIS_DERIVE_STACK_H

#include "analysis/derive/scene.h"

// What a spill leaves in one of its slots.
struct term *stack_spilled(const struct reading *reading, uint32_t slot);
// What a store or a call leaves in any other word of the stack. NULL when it leaves it alone.
struct term *stack_stored(const struct reading *reading, uint32_t slot);
// That word of a load. NULL when it cannot be traced to its store.
struct term *stack_loaded(const struct reading *reading, const struct term *address, unsigned word);

#endif
