// A bad address as indices into one of the kernel's arrays.
#ifndef ANALYSIS_FAULT_BOUNDS_H
#define ANALYSIS_FAULT_BOUNDS_H

#include "analysis/derive/formula.h"
#include "eval/arguments.h"

struct bad_index {
    const struct given_array *given;
    int64_t indices[MOST_RANK]; // one that is out of bounds below 0 is as it was before the kernel wrapped it
    bool is_known[MOST_RANK];
    bool is_inferred;   // the array is a guess, or other indices are lost and were taken to be in bounds
    unsigned dimension; // the first that is out of bounds
    const struct input *source; // what that index was loaded as, or NULL
    int64_t loaded, addend;     // its value, and a constant that the code added to it
};

// NULL unless the formula is an element of an array, and an index is known to be outside it. It lives in the
// arena.
const struct bad_index *find_bad_index(struct arena *arena, struct arguments arguments,
                                       const struct formula *formula, uint64_t address);

#endif
