// What a failed assert() said, recovered from the code that calls the driver and the strings in the image.
#ifndef ANALYSIS_FAULT_ASSERTION_H
#define ANALYSIS_FAULT_ASSERTION_H

#include "analysis/threads/census.h"
#include "eval/program.h"

// Each part is NULL or 0 when it could not be recovered.
struct assertion {
    const char *text, *file, *function;
    uint32_t line;
};

// The return address of the call that the assert() macro made, or NULL.
const struct place *assertion_site(struct program *program, const struct stack *stack);
// `lane` may be NULL.
struct assertion assertion_recover(struct program *program, const struct lane *lane,
                                   const struct place *site);

#endif
