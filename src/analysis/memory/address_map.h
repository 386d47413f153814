// The ranges of device memory: from our notes, or else those that were dumped.
#ifndef ANALYSIS_MEMORY_ADDRESS_MAP_H
#define ANALYSIS_MEMORY_ADDRESS_MAP_H

#include "analysis/host/host_trace.h"
#include "core/host_calls.h"
#include "core/memory.h"

struct address_map {
    const struct host_record *record; // never NULL; made up from the dumped ranges unless `is_recorded`
    bool is_recorded;
};

enum { TRANSLATED_BYTES = 16 };

struct translation {
    uint64_t query;
    const struct allocation_row *allocation; // NULL when none holds it
    const struct mapping_row *mapping;       // without an allocation: the host memory that holds it, or NULL
    uint64_t offset;
    uint8_t bytes[TRANSLATED_BYTES];
    size_t byte_count; // 0 when they are not dumped
};

// It lives in the program's arena.
struct address_map address_map_of(struct program *program);
// Takes a device or a host address. A live allocation comes before host memory, and that before a freed one.
struct translation address_translate(struct core *core, const struct host_record *record, uint64_t address);

#endif
