#include "analysis/memory/address_map.h"

#include "analysis/contents.h"
#include "core/notes.h"

struct address_map address_map_of(struct program *program)
{
    static const struct host_record empty;
    const range_list *ranges =
        core_layout(program->core) ? core_layout(program->core) : &program->core->ranges;
    if (core_recording(program->core))
        return (struct address_map){core_recording(program->core), true};
    struct host_record *record = ARENA_NEW(&program->arena, struct host_record, 1);
    struct allocation_row *rows = ARENA_NEW(&program->arena, struct allocation_row, ranges->count);
    if (!record || !rows)
        return (struct address_map){&empty};
    record->allocations.items = rows;
    for (size_t i = 0; i < ranges->count; i++) {
        const struct memory_range *range = &ranges->items[i];
        // Managed memory may be repeated as global memory.
        if (i == 0 || range[-1].address != range->address || range[-1].size != range->size)
            rows[record->allocations.count++] =
                (struct allocation_row){range->address, range->size, .device = NUMBER_UNKNOWN};
        if (range->managed) {
            rows[record->allocations.count - 1].kind = ALLOCATION_MANAGED;
            rows[record->allocations.count - 1].host_address = range->address;
        }
    }
    return (struct address_map){record};
}

static bool find_allocation(const struct host_record *record, bool freed, struct translation *translation)
{
    for (enum allocation_side side = DEVICE_SIDE; side <= HOST_SIDE && !translation->allocation; side++) {
        const struct allocation_row *row = allocation_holding(record, side, translation->query, freed);
        if ((translation->allocation = row))
            translation->offset = translation->query - (side == HOST_SIDE ? row->host_address : row->address);
    }
    return translation->allocation != NULL;
}

struct translation address_translate(struct core *core, const struct host_record *record, uint64_t address)
{
    struct translation translation = {address};
    if (find_allocation(record, false, &translation)) {
        size_t size = MIN(translation.allocation->size - translation.offset, TRANSLATED_BYTES);
        if (global_read(core, translation.allocation->address + translation.offset, size,
                        translation.bytes) == KNOWN)
            translation.byte_count = size;
    } else if (!(translation.mapping = mapping_holding(record, address))) {
        find_allocation(record, true, &translation);
    }
    return translation;
}
