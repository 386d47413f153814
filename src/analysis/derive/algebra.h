// From terms, which work on words and carries, to polynomials in whole numbers.
#ifndef ANALYSIS_DERIVE_ALGEBRA_H
#define ANALYSIS_DERIVE_ALGEBRA_H

#include "analysis/derive/polynomial.h"

// A value of 64 bits is `main` plus 2^32 times `high`, which has 32. A word has only `main`.
struct split {
    const struct formula *main, *high;
};

struct algebra {
    struct terms *terms;
    struct ring ring;
    bool is_general;    // it holds in any round of a loop, so the lane's present choices do not count
    bool doubts_memory; // the result is known without it, so what it holds now must not choose the formula
    unsigned depth;
    struct split done[2][MOST_TERMS + 1]; // by that flag and by term
};

// As the solver has left the terms. NULL only past the ring's limits.
const struct formula *algebra_of(struct algebra *algebra, struct term *term);
// The term as one input, whatever it is made of.
const struct formula *algebra_input(struct algebra *algebra, struct term *term);
// The word below one that was read as the high half of a value of 64 bits; or NULL.
struct term *term_below(struct terms *terms, const struct term *high);
// The two words of a value of 64 bits that the code never holds as one term. False for any other term.
bool term_is_pair_of(const struct term *term, enum term_kind kind);

#endif
