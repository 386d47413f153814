// Finds the loops of a graph, as the last step of building it.
#ifndef SASS_LOOPS_H
#define SASS_LOOPS_H

#include "sass/blocks.h"

// Deeper loops count as part of the one around them, which keeps the work linear.
enum { DEEPEST_LOOP = 32 };

// False when memory runs out.
bool loops_find(struct graph *graph);

#endif
