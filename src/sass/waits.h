// Loops that do nothing but look at memory until it changes. docs/hangs.md has the rules.
#ifndef SASS_WAITS_H
#define SASS_WAITS_H

#include "sass/exit_tests.h"

struct wait_loop {
    struct instruction
        poll; // a load, an atomic, a test of an mbarrier's phase, or a tensor memory allocation
    struct exit_tests tests; // of the poll, and then of loads that count as much
    unsigned loads;          // how many those are, with the poll
    bool sweeps;             // an inner loop takes the poll through an array, from its start in each round
    struct slot_set writes;
    uint64_t addresses[LONGEST_ROUND]; // of its steps
    uint32_t step_count;
};

// Whether the address is in such a loop. All addresses of a basic block get the same answer.
bool wait_loop_at(struct graph *graph, const struct callees *callees, uint64_t address,
                  struct wait_loop *wait);

#endif
