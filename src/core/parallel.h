// Reading one core on several threads. The time goes on page faults and cache misses, which threads share
// well.
#ifndef CORE_PARALLEL_H
#define CORE_PARALLEL_H

#include "core/core.h"

enum { MOST_PARTS = 4 };

// `own` stands for the core, and what is read through it lasts until the work returns. Host memory is not
// to be read through it.
typedef void core_work(struct core *own, size_t part, void *context);

// How many parts `amount` of work is worth, when a thread pays for itself at `per_part`. At least 1.
size_t parallel_parts(size_t amount, size_t per_part);
// Does that many parts at once. What they found damaged or lost goes to the core, in their order. When memory
// runs out, some may not have run.
void core_in_parallel(struct core *core, size_t count, core_work *work, void *context);

#endif
