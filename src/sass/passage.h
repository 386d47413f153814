// What may have become of some registers on the way from one instruction to another.
#ifndef SASS_PASSAGE_H
#define SASS_PASSAGE_H

#include "sass/graph.h"

struct passage {
    enum {
        PASSAGE_UNTOUCHED,
        PASSAGE_WRITTEN_BY_FIRST, // and by nothing after it; nor has anything read its results
        PASSAGE_WRITTEN,
        PASSAGE_UNKNOWN_CODE, // a call, an indirect branch or an unknown instruction lies on the way
        PASSAGE_NO_PATH,
    } outcome;
    struct instruction culprit; // what writes, or is unknown
    unsigned slot;              // what it writes
};

// Looks at every path from `from`, which counts as run, to its first arrival at `to`, which does not.
struct passage passage_between(struct graph *graph, uint64_t from, uint64_t to, const struct slot_set *slots);
// The same for every way from an instruction round to itself: a warp that stands there may have taken one.
// The outcome is PASSAGE_UNTOUCHED if there is none, and PASSAGE_NO_PATH if there is too much to search.
struct passage passage_around(struct graph *graph, uint64_t address, const struct slot_set *slots);
// Whether the code that follows a load, up to `stop` if that lies in it, stores through the same operand.
bool load_is_stored_over(const struct graph *graph, uint32_t load, uint32_t stop);

#endif
