// What a value is in the other lanes of a warp, for shuffles.
#ifndef ANALYSIS_DERIVE_NEIGHBOURS_H
#define ANALYSIS_DERIVE_NEIGHBOURS_H

#include "analysis/derive/terms.h"
#include "core/lane.h"

// It begins as zeros, and keeps the lanes of the warp that was last asked about.
struct neighbours {
    const struct warp *warp;
    struct lane lanes[WARP_LANES];
    unsigned count;
    uint8_t sharing[MOST_TERMS]; // what has been found out, by the index of a TERM_SHARED
};

uint64_t special_value(const struct lane *lane, uint64_t number);
// Gives a TERM_SHUFFLED or a TERM_SHARED for that lane. False when it cannot.
bool neighbours_read(struct neighbours *neighbours, struct core *core, const struct lane *lane,
                     const struct term *leaf, uint64_t *value);

#endif
