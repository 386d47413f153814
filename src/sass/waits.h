// Loops that do nothing but look at memory until it changes.
#ifndef SASS_WAITS_H
#define SASS_WAITS_H

#include "sass/graph.h"

// Whether the address is in such a loop. `poll` gets the loop's first instruction that looks.
bool wait_loop_at(struct graph *graph, uint64_t address, struct instruction *poll);

#endif
