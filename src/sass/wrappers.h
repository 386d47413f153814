// Calls to functions that only wrap one instruction. With -G, each atomic, sleep, fence and clock is one.
#ifndef SASS_WRAPPERS_H
#define SASS_WRAPPERS_H

#include "sass/instruction.h"

// Finds the code around an address. It is empty when there is none.
struct callees {
    struct code (*code_at)(void *context, uint64_t address);
    void *context;
};

struct wrapper {
    struct instruction meaning; // at the call's address, and on the caller's registers
    struct slot_set writes;     // what differs once the call has returned
    struct slot_set borrows;    // what may differ while it runs
};

// False when the call does more than that, or we cannot tell.
bool wrapper_read(const struct callees *callees, const struct instruction *call, unsigned sm,
                  struct wrapper *wrapper);

#endif
