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

// "384-byte", "4 MiB", "1.5 GiB"
static void add_size_adjective(struct text *text, uint64_t size)
{
    const char *unit = "KMGTPE";
    uint64_t whole = size;
    for (; whole % (1 << 20) == 0 && whole; whole >>= 10)
        unit++;
    if (whole && whole % 1024 == 0 && whole < 1 << 20) {
        text_printf(text, "%" PRIu64 " %ciB", whole >> 10, *unit);
    } else if (size < 100000) {
        text_add_count(text, size);
        text_add(text, "-byte");
    } else {
        text_add_size(text, size);
    }
}

void add_allocation(struct text *text, struct program *program, const struct host_record *record,
                    const struct allocation_row *allocation)
{
    struct host_trace trace = host_trace(program, record, allocation->made.stack, 0);
    struct text size = {0};
    add_size_adjective(&size, allocation->size);
    const char *spoken = text_string(&size);
    bool vowel = spoken[0] == '8' || (strspn(spoken, "0123456789") == 2 &&
                                      (starts_with(spoken, "11") || starts_with(spoken, "18")));
    text_printf(text, "%s %s %s%s", vowel ? "an" : "a", spoken,
                allocation->made.call ? host_trace_call(trace, record, allocation->made.function)
                                      : "dumped range",
                trace.user < trace.count ? " made" : "");
    add_host_site(text, trace);
    text_free(&size);
}

void add_freeing(struct text *text, struct program *program, const struct host_record *record,
                 const struct allocation_row *allocation, bool is_queued)
{
    struct host_trace trace = host_trace(program, record, allocation->freed.stack, 0);
    const char *call = host_trace_call(trace, record, allocation->freed.function);
    text_add(text, is_queued ? "its free was queued" : "freed");
    add_host_site(text, trace);
    text_printf(text, " by %s", call);
}

const char *mapping_phrase(const struct mapping_row *mapping)
{
    return mapping->kind == MAPPING_HEAP    ? "on the heap"
           : mapping->kind == MAPPING_STACK ? "on the main thread's stack"
           : mapping->kind == MAPPING_FILE
               ? "in a global variable or a mapped file"
               : "in anonymous memory, such as a large malloc or a thread's stack";
}
