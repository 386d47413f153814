// An expression that is evaluated in many threads. Each name means the innermost frame's that has it, so the
// expression is compiled once for each distinct call stack.
#ifndef ANALYSIS_WATCH_PROBE_H
#define ANALYSIS_WATCH_PROBE_H

#include "expr/expression.h"

// Set the first two, and zero the rest.
struct probe {
    struct program *program;
    const char *text;
    uint64_t undecided; // threads in which it had no value as a condition
    struct arena arena;
    struct map by_stack;
    ARRAY(failure *) errors;
    ARRAY(uint64_t) key;
    const struct compiled *latest;
};

// The states of a value, and two more.
enum { OUT_OF_SCOPE = UNREADABLE + 1, EVALUATION_FAILED };

struct reading {
    const struct expression *expression; // NULL when it cannot be compiled for this stack
    struct value value;
    int state;
    const char *problem; // for the last two states; it lives as long as the probe
};

// Fails if it can be compiled for no thread at all. With `is_condition`, it must be a number or a pointer.
failure *probe_check(struct probe *probe, bool is_condition);
struct reading probe_read(struct probe *probe, const struct lane *lane);
// Its resolved type if it is one known number, which goes in `bits`; else NULL.
const struct type *probe_number(const struct probe *probe, const struct lane *lane,
                                const struct reading *reading, unsigned __int128 *bits);
// "optimized_out", "out_of_scope", "error"
const char *reading_state_name(int state);
// Whether it is known to be true.
bool probe_holds(struct probe *probe, const struct lane *lane);
void probe_free(struct probe *probe);

#endif
