// A separate cubin as the source of lines, for the functions whose code is identical in it.
#ifndef EVAL_TWINS_H
#define EVAL_TWINS_H

#include "eval/program.h"

struct twin {
    const struct symbol *function; // in the separate cubin; NULL when it has none that is identical
    const char *difference;        // NULL unless it has one that differs
};

// Refused unless it matches code that was running.
failure *program_add_symbols(struct program *program, struct span bytes, const char *label);
// Of the place's function, in a program that has such a cubin.
struct twin find_twin(struct program *program, const struct place *place);

#endif
