// Global, managed and constant memory. The API lists only what is managed: the rest is known from the
// recorder and from the images.
#include "collector/collection.h"
#include "core/host_calls.h"

enum { CHUNK_SIZE = 4 << 20, MANAGED_PAGE = 256 };

void add_variables(region_list *regions, const struct image *image)
{
    for (size_t i = 0; i < image->symbol_count; i++)
        if (symbol_is_global_object(&image->symbols[i]))
            ARRAY_ADD(regions, ((struct region){image->symbols[i].address, image->symbols[i].size}));
}

static void add_managed(struct collection *collection)
{
    CUDBGMemoryInfo page[MANAGED_PAGE];
    uint32_t count = MANAGED_PAGE;
    for (uint64_t from = 0, next; count == MANAGED_PAGE && may_add(collection, "managed_memory", 0);
         from = next) {
        if (!NEED(collection, "managed_memory", getManagedMemoryRegionInfo, from, page, MANAGED_PAGE, &count))
            return;
        for (uint32_t i = 0; i < MIN(count, MANAGED_PAGE); i++)
            ARRAY_ADD(&collection->regions, ((struct region){page[i].startAddress, page[i].size, true}));
        next = count == MANAGED_PAGE ? page[count - 1].startAddress + page[count - 1].size : 0;
        if (next <= from)
            return;
    }
}

static void add_allocations(struct collection *collection)
{
    const struct host_record *record = collection->plan->record;
    for (size_t i = 0; i < record->allocations.count; i++) {
        const struct allocation_row *row = &record->allocations.items[i];
        if (allocation_is_live(record, row))
            ARRAY_ADD(&collection->regions,
                      ((struct region){row->address, row->size, row->kind == ALLOCATION_MANAGED}));
    }
}

void collect_host_aliases(struct collection *collection)
{
    const struct host_record *record = collection->plan->record;
    for (size_t i = 0; i < record->allocations.count; i++) {
        struct allocation_row *row = &record->allocations.items[i];
        uint64_t alias;
        // Most memory has none, so a failure is no gap.
        if (allocation_is_live(record, row) && !row->host_address && row->kind != ALLOCATION_DEVICE &&
            row->kind != ALLOCATION_POOLED && may_add(collection, "host_aliases", 0) &&
            TRY(collection, getHostAddrFromDeviceAddr, (uint32_t)MAX(row->device, 0), row->address, &alias))
            row->host_address = alias;
    }
}

static bool read_chunk(struct collection *collection, uint64_t address, void *buffer, uint32_t size)
{
    const struct collection_plan *plan = collection->plan;
    if (TRY(collection, readGlobalMemory, address, buffer, size))
        return true;
    if (collection->result != CUDBG_ERROR_ADDRESS_NOT_IN_DEVICE_MEM || !plan->host_memory.read)
        return note_failed_call(collection, "global_memory");
    const struct allocation_row *row = allocation_holding(plan->record, DEVICE_SIDE, address, false);
    uint64_t alias = row && row->host_address ? row->host_address + (address - row->address) : 0;
    return (alias || NEED(collection, "global_memory", getHostAddrFromDeviceAddr,
                          row ? (uint32_t)MAX(row->device, 0) : 0, address, &alias)) &&
           (plan->host_memory.read(plan->host_memory.source, alias, size, buffer) ||
            note_gap(collection, "global_memory", "it lies in the host's memory, which could not be read"));
}

// As far as time and room allow. A chunk that cannot be read leaves a hole.
static void copy_region(struct collection *collection, struct region region, void *buffer)
{
    enum cudbgcore_memory_kind kind = region.is_managed ? CUDBGCORE_MANAGED_MEMORY : CUDBGCORE_GLOBAL_MEMORY;
    bool is_open = false;
    for (uint64_t done = 0; done < region.size; done += CHUNK_SIZE) {
        uint32_t size = (uint32_t)MIN(region.size - done, (uint64_t)CHUNK_SIZE);
        if (!may_add(collection, "global_memory", size + (is_open ? 0 : REGION_OVERHEAD)))
            break;
        is_open = read_chunk(collection, region.address + done, buffer, size) &&
                  written(collection, "global_memory",
                          is_open ? cudbgcore_writer_extend_memory(collection->writer, buffer, size)
                                  : cudbgcore_writer_add_memory(collection->writer, kind,
                                                                region.address + done, buffer, size));
    }
}

// Those parts of the tidy regions that were not tried yet.
static void copy_regions(struct collection *collection, const region_list *regions)
{
    region_list *tried = &collection->tried_regions;
    void *buffer = heap_bytes(CHUNK_SIZE);
    size_t next = 0;
    for (size_t i = 0; buffer && i < regions->count; i++) {
        struct region left = regions->items[i];
        for (uint64_t end = left.address + left.size; left.address < end;) {
            while (next < tried->count &&
                   tried->items[next].address + tried->items[next].size <= left.address)
                next++;
            const struct region *done =
                next < tried->count && tried->items[next].address < end ? &tried->items[next] : NULL;
            left.size = (done ? MAX(done->address, left.address) : end) - left.address;
            copy_region(collection, left, buffer);
            left.address = done ? done->address + done->size : end;
        }
    }
    written(collection, "", buffer ? NULL : fail_memory());
    free(buffer);
    for (size_t i = 0; i < regions->count; i++)
        ARRAY_ADD(tried, regions->items[i]);
    regions_tidy(tried);
}

static void add_code_memory(struct collection *collection)
{
    for (size_t i = 0; i < collection->grid_list.count; i++) {
        const region_list *own = &collection->grid_list.items[i]->code_memory;
        for (size_t j = 0; j < own->count; j++)
            ARRAY_ADD(&collection->regions, own->items[j]);
    }
    regions_tidy(&collection->regions);
}

// Only the grids of telling warps are known so far.
void collect_referenced_memory(struct collection *collection, uint64_t reserve)
{
    if (collection->plan->memory == MEMORY_NONE)
        return;
    const region_list *regions = &collection->regions;
    struct pointers pointers = {0};
    add_allocations(collection);
    add_managed(collection);
    add_code_memory(collection);
    for (size_t i = 0; i < collection->grid_list.count; i++)
        pointers_scan(&pointers, regions, collection->grid_list.items[i]->parameters);
    pointers_scan(&pointers, regions, text_span(&collection->telling_words));
    for (size_t i = 0; i < collection->grid_list.count; i++) {
        const region_list *own = &collection->grid_list.items[i]->code_memory;
        for (size_t j = 0; j < own->count; j++)
            pointers_add(&pointers, regions, own->items[j].address);
    }
    uint64_t room = room_left(collection);
    region_list windows = windows_choose(regions, &pointers, room - MIN(reserve + room / 8, room / 2));
    for (size_t i = 0; i < windows.count; i++)
        if (windows.items[i].size != region_holding(regions, windows.items[i].address)->size)
            note_gap(collection, "global_memory", "only windows around the pointers fit within --max-size");
    copy_regions(collection, &windows);
    free(windows.items);
    pointers_free(&pointers);
}

void collect_other_memory(struct collection *collection)
{
    if (collection->plan->memory != MEMORY_ALL)
        return;
    add_code_memory(collection);
    copy_regions(collection, &collection->regions);
}
