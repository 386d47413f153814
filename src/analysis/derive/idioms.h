// Recognises the runs of instructions that stand for one division.
#ifndef ANALYSIS_DERIVE_IDIOMS_H
#define ANALYSIS_DERIVE_IDIOMS_H

#include "analysis/derive/terms.h"

struct quotient {
    struct term *dividend;
    struct term *divisor; // NULL when it is `constant`
    uint32_t constant;
    bool is_signed;
};

// By a multiplication with a magic number, which the code or the launch gives; or by the divisor's inverse.
// That one is an estimate, and the code then corrects it by comparing the remainder with the divisor.
bool idiom_quotient(struct term *term, struct quotient *quotient);
// Python's compilers add `index < 0 ? extent : 0` to an index. Gives the extent's low word, or NULL.
const struct term *idiom_wrap(const struct term *term);

#endif
