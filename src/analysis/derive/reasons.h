// Which comparison sent a lane to an instruction.
#ifndef ANALYSIS_DERIVE_REASONS_H
#define ANALYSIS_DERIVE_REASONS_H

#include "analysis/derive/slice.h"

// A comparison or its negation, as the solver has left the terms. `guard` is the instruction's. Where the
// code tests several and the values do not say which it was, `is_sure` is false. NULL when there is none.
struct term *reason_for(struct solver *solver, struct scene *scene, uint32_t node, struct term *guard,
                        bool *is_sure);

#endif
