// Which recorded allocation a kernel's address belongs to, and what had become of it.
#ifndef ANALYSIS_MEMORY_ALLOCATIONS_H
#define ANALYSIS_MEMORY_ALLOCATIONS_H

#include "eval/arguments.h"
#include "eval/launch_calls.h"

// The record as one grid met it. The host runs ahead, so its last calls may not have mattered yet.
struct allocation_view {
    const struct host_record *record;
    struct launch_calls launches;
    struct arguments arguments;
};

enum lifetime {
    LIFETIME_LIVE,
    LIFETIME_FREE_BEHIND, // its free waits for this grid, on the same stream
    LIFETIME_FREE_QUEUED, // and may have run
    LIFETIME_FREED
};

enum lifetime allocation_lifetime(const struct allocation_view *view, const struct allocation_row *row);
// The latest to hold that device address when the grid was launched, or NULL.
const struct allocation_row *allocation_at_launch(const struct allocation_view *view, uint64_t address);
// Whether an argument points into it.
bool allocation_was_given(const struct allocation_view *view, const struct allocation_row *row);

struct neighbour {
    const struct allocation_row *row; // NULL when there is none
    bool is_forgotten;                // it may be one that the recorder did not keep, so `row` is NULL
};

// The one that an address outside all of them most likely strayed from.
struct neighbour allocation_near(const struct allocation_view *view, uint64_t address);

#endif
