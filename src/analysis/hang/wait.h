// What one thread waits for.
#ifndef ANALYSIS_HANG_WAIT_H
#define ANALYSIS_HANG_WAIT_H

#include "analysis/threads/census.h"
#include "sass/instruction.h"

enum activity {
    ACTIVITY_RUNNING,
    ACTIVITY_POLLING,
    ACTIVITY_BLOCK_BARRIER,
    ACTIVITY_CLUSTER_BARRIER,
    ACTIVITY_GRID_BARRIER,
    ACTIVITY_MBARRIER,
    ACTIVITY_WARP_BARRIER,
    ACTIVITY_TENSOR_MEMORY,
    ACTIVITY_DRIVER_CALL,
    ACTIVITY_DIVERGED,
    ACTIVITY_COUNT
};

struct wait_number {
    uint64_t value; // extended to 64 bits, as the code takes it
    bool is_known;
};

// A polling loop ends when `(*address & mask) + addend` has the relation to `wanted`.
struct awaited_value {
    unsigned size;          // of the polled word, in bytes
    enum modifier relation; // from MODIFIER_LT to MODIFIER_GE; MODIFIER_NONE when it is not known
    bool is_signed;
    uint64_t mask; // 0 for none
    int64_t addend;
    struct wait_number seen, wanted;
};

struct wait {
    struct thread_id thread;
    struct wait_number address;           // of the polled word, or the mbarrier
    struct awaited_value value;           // when polling
    struct wait_number parity;            // of the mbarrier's phase that is awaited
    struct wait_number barrier, expected; // a block barrier's number, and the threads that it counts
    bool never_ends;                      // the barrier can never open
    struct slot_set loop_writes;          // what changes while it waits; empty at a barrier
};

static inline bool activity_waits(enum activity activity)
{
    return activity != ACTIVITY_RUNNING && activity != ACTIVITY_DIVERGED;
}

#endif
