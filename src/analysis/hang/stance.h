// What the code says about a thread that stands at a PC.
#ifndef ANALYSIS_HANG_STANCE_H
#define ANALYSIS_HANG_STANCE_H

#include "analysis/hang/wait.h"
#include "eval/program.h"

struct wait_loop;

struct stance {
    enum activity activity;
    const struct place *place;    // the instruction that waits, or else the thread's own
    const struct place *shown;    // the one whose lines say whose wait it is
    const struct wait_loop *loop; // NULL outside one
    unsigned depth;               // how many frames of wrappers lie within the loop's own
    uint32_t awaited_lanes;       // at a WARPSYNC
};

// Remembers what it found, for each PC and each basic block. Zero all but the program.
struct stances {
    struct program *program;
    struct map by_pc, by_block;
};

// What a stance depends on, besides the PC.
struct circumstances {
    const struct warp *warp;
    bool is_active, in_driver;
};

// For a call stack, innermost first. What it points to lives as long as the program.
struct stance stance_of(struct stances *stances, const uint64_t *pcs, size_t depth,
                        struct circumstances circumstances);
// Equal for threads that have the same stance at one PC. It is below 2^8.
unsigned stance_key(struct stances *stances, uint64_t pc, struct circumstances circumstances);
enum activity lane_activity(struct stances *stances, const struct lane *lane);
void stances_free(struct stances *stances);

#endif
