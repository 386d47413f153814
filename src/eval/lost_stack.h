// Finds a thread's stack again behind code that has no CFI, such as the driver's assert handler.
#ifndef EVAL_LOST_STACK_H
#define EVAL_LOST_STACK_H

#include "eval/machine.h"

// That of the first of `callers`, which are real functions, and end with the kernel.
struct word find_stack_pointer(struct core *core, const struct lane *lane, const struct place *const *callers,
                               size_t count);

#endif
