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

// A polling loop ends when `(word & mask) + addend` has the relation to `wanted`.
struct awaited_value {
    unsigned offset, size;  // of the word, within what is loaded
    enum modifier relation; // from MODIFIER_LT to MODIFIER_GE; MODIFIER_NONE when it is not known
    bool is_signed, is_float;
    bool wraps;    // the code tests the sign of their difference
    bool is_met;   // what was seen would end the wait
    uint64_t mask; // 0 for none
    int64_t addend;
    struct wait_number seen, wanted;
};

// From the word in shared memory.
struct mbarrier_state {
    bool is_known;
    uint64_t word;
    uint32_t expected, pending; // arrivals
    bool has_bytes;             // it seems to wait for bytes too; the layout of their count is not known
};

struct group;

// Some of the threads of a block that are not at its barrier.
struct absentees {
    const struct group *group; // NULL for threads at fault
    uint32_t threads;
};

enum conclusion {
    CONCLUSION_NONE,
    CONCLUSION_TOO_FEW,    // the barrier counts more threads than its block has left
    CONCLUSION_DEADLOCK,   // all threads of the block are at barriers, and none is full
    CONCLUSION_SPLIT_WARP, // the parts of a warp are at different barriers
};

// Where the threads of one block are.
struct attendance {
    bool is_known;
    uint32_t arrived, exited, elsewhere;
    const struct absentees *absentees; // those who are elsewhere, most first
    size_t absentee_count;
    enum conclusion conclusion;
    const struct group *other_part; // of a split warp
};

struct wait {
    struct thread_id thread;
    struct wait_number address; // of the polling load, or the mbarrier
    struct awaited_value value; // when polling
    unsigned loads;             // how many the loop polls
    bool sweeps;                // it goes through an array, and the address is only where it has got to
    // When the lanes vote and this one has no objection: the wait of one that has.
    const struct wait *holder;

    struct wait_number parity; // of the mbarrier's phase that is awaited
    struct mbarrier_state mbarrier;

    struct wait_number barrier, expected; // a block barrier's number, and the threads that it counts
    bool counts_all;                      // it names no count, and so does not wait for threads that exit
    struct attendance attendance;         // only in a group's own wait, like the next
    bool never_ends;                      // the barrier can never open

    struct slot_set loop_writes; // what changes while it waits; empty at a barrier
};

// "block_barrier"
const char *activity_name(enum activity activity);

static inline bool activity_waits(enum activity activity)
{
    return activity != ACTIVITY_RUNNING && activity != ACTIVITY_DIVERGED;
}

#endif
