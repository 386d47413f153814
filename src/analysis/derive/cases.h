// Splits on choices that the solver has left open. One whose other case contradicts the lane is decided, and
// what holds in both cases is true.
#ifndef ANALYSIS_DERIVE_CASES_H
#define ANALYSIS_DERIVE_CASES_H

#include "analysis/derive/solver.h"

enum { MOST_USEFUL = 24 };

// It begins as zeros. The choices that helped in one lane are tried first in the next.
struct cases {
    struct term *useful[MOST_USEFUL];
    unsigned useful_count;
    size_t work; // for all lanes together
};

// Goes on until the wanted term is known, or a limit is reached.
void cases_split(struct cases *cases, struct solver *solver, struct term *wanted);

#endif
