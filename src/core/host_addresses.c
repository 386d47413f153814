// What the record says of an address. host_record.h declares these.
#include "core/host_calls.h"

const struct allocation_row *allocation_holding(const struct host_record *record, enum allocation_side side,
                                                uint64_t address, bool freed)
{
    const struct allocation_row *latest = NULL;
    for (size_t i = 0; i < record->allocations.count; i++) {
        const struct allocation_row *row = &record->allocations.items[i];
        uint64_t start = side == HOST_SIDE ? row->host_address : row->address;
        if (start && address - start < row->size && allocation_is_live(record, row) != freed &&
            (!latest || row->made.call > latest->made.call))
            latest = row;
    }
    return latest;
}

bool address_is_forgotten(const struct host_record *record, uint64_t address)
{
    for (size_t i = 0; i < record->forgotten.count; i++)
        if (address >= record->forgotten.items[i].start && address < record->forgotten.items[i].end)
            return true;
    return false;
}

const struct mapping_row *mapping_holding(const struct host_record *record, uint64_t address)
{
    for (size_t i = 0; i < record->mappings.count; i++)
        if (address - record->mappings.items[i].address < record->mappings.items[i].size)
            return &record->mappings.items[i];
    return NULL;
}
