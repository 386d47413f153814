// What a failed assert() said, recovered from the code that calls the driver and the strings in the image.
#ifndef ANALYSIS_FAULT_ASSERTION_H
#define ANALYSIS_FAULT_ASSERTION_H

#include "analysis/fault/origin.h"
#include "analysis/threads/census.h"
#include "eval/program.h"

// What the code required, and the lane found not to be so.
struct requirement {
    const struct formula *left, *right;
    enum modifier relation; // from MODIFIER_LT to MODIFIER_GE
    bool is_sure;           // or else it is one of several, any of which may have failed
    bool is_unsigned;
    struct input_list inputs;
};

// Each part is NULL or 0 when it could not be recovered.
struct assertion {
    const char *text, *file, *function;
    uint32_t line;
    const struct requirement *comparison;
};

// The return address of the call that the assert() macro made, or NULL.
const struct place *assertion_site(struct program *program, const struct stack *stack);
// `lane` may be NULL.
struct assertion assertion_recover(struct program *program, const struct lane *lane,
                                   const struct place *site);

#endif
