// Gives the atoms of a polynomial their values: from their terms, from their parts, or from the total.
#ifndef ANALYSIS_DERIVE_VALUES_H
#define ANALYSIS_DERIVE_VALUES_H

#include "analysis/derive/polynomial.h"
#include "analysis/derive/solver.h"

// `total` gets what is known of the sum, and begins as what was known before. False when the two disagree.
bool values_solve(struct ring *ring, const struct formula *sum, struct bits *total, bool is_from_memory);
// What the atoms' values give for a polynomial that has been solved, or is part of one.
struct bits values_sum(const struct formula *sum);

#endif
