// Searches of a graph: forwards for the ways between two instructions, and backwards for reaching
// definitions. A list that they return belongs to the graph, and lasts until its next search.
#ifndef SASS_PATHS_H
#define SASS_PATHS_H

#include "sass/graph.h"

struct route {
    uint32_t from, to;                          // the same for a way round a loop. `to` may be NOWHERE
    bool (*admits)(const struct instruction *); // NULL admits all
    uint32_t limit;                             // on the instructions searched; at most MOST_SEARCHED
};

struct paths {
    const uint32_t *instructions; // nearest first. `to` is not among them, unless it is `from`
    size_t count;
    bool returns_to_start;
    bool gave_up; // so there may be more
};

// All that lies on a way from one instruction to its first arrival at another. An indirect branch whose
// targets are not known counts as leading there.
struct paths paths_between(struct graph *graph, const struct route *route);

struct definitions {
    const uint32_t *instructions; // nearest first
    size_t count;
    bool
        reaches_entry; // on some way, the value comes from a caller, or through a block that no edge leads to
    bool gave_up;
};

// The instructions whose write to the slot may be the last before instruction `number`. The search goes on
// past a guarded one. It looks at no more than `limit` instructions, which is at most MOST_SEARCHED.
struct definitions definitions_reaching(struct graph *graph, uint32_t number, unsigned slot, uint32_t limit);

#endif
