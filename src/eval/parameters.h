// What a kernel takes, as its image declares it.
#ifndef EVAL_PARAMETERS_H
#define EVAL_PARAMETERS_H

#include "eval/program.h"

// Fills in the launch's variables and arguments, and gives where their offsets count from.
struct address list_parameters(const struct grid *grid, const struct place *kernel,
                               struct launch_outline *launch);

#endif
