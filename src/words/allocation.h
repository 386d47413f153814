// Recorded allocations and host memory, in words.
#ifndef WORDS_ALLOCATION_H
#define WORDS_ALLOCATION_H

#include "analysis/memory/address_map.h"

// "a 4 MiB cudaMalloc made at model.cc:88"
void add_allocation(struct text *text, struct program *program, const struct host_record *record,
                    const struct allocation_row *allocation);
// "freed at cache.cc:31 by cudaFree", or "its free was queued at ..."
void add_freeing(struct text *text, struct program *program, const struct host_record *record,
                 const struct allocation_row *allocation, bool is_queued);
// "on the heap"
const char *mapping_phrase(const struct mapping_row *mapping);

#endif
