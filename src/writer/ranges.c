// Writes global and managed memory.
#include "writer/writer.h"

#include <search.h>

// Ranges of one kind that overlap compare equal.
static int compare_ranges(const void *left, const void *right)
{
    const struct written_range *a = left, *b = right;
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    return (a->address >= b->address + b->size) - (b->address >= a->address + a->size);
}

static failure *check_free(const struct cudbgcore_writer *writer, struct written_range range)
{
    if (range.size == 0 || !range_fits(range.address, range.size, UINT64_MAX))
        return REFUSE("memory at 0x%" PRIx64 " is empty, or wraps around", range.address);
    if (tfind(&range, &writer->range_tree, compare_ranges))
        return REFUSE("memory at 0x%" PRIx64 " overlaps a range that was already added", range.address);
    return NULL;
}

failure *cudbgcore_writer_add_memory(struct cudbgcore_writer *writer, enum cudbgcore_memory_kind kind,
                                     uint64_t address, const void *bytes, uint64_t size)
{
    HEAP_SCOPE(&writer->ran_out);
    if (kind != CUDBGCORE_GLOBAL_MEMORY && kind != CUDBGCORE_MANAGED_MEMORY)
        return REFUSE("there is no kind of memory %d", (int)kind);
    struct written_range range = {address, size,
                                  kind == CUDBGCORE_GLOBAL_MEMORY ? SECTION_GLOBAL : SECTION_MANAGED};
    failure *error = writer_ready(writer);
    if (error || (error = check_free(writer, range)))
        return error;
    struct written_range *kept = heap_bytes(sizeof *kept);
    if (kept)
        *kept = range;
    if (!kept || !tsearch(kept, &writer->range_tree, compare_ranges)) {
        free(kept);
        return fail_memory();
    }
    struct parent_row top = {0};
    snprintf(top.suffix, sizeof top.suffix, ".%zu", writer->range_count++);
    writer->last_range = kept;
    writer->last_range_header = (Elf64_Shdr){.sh_addr = address, .sh_size = size};
    writer->last_range_section = writer_section(writer, range.kind, &top, &writer->last_range_header, bytes);
    return writer_status(writer);
}

failure *cudbgcore_writer_extend_memory(struct cudbgcore_writer *writer, const void *bytes, uint64_t size)
{
    HEAP_SCOPE(&writer->ran_out);
    failure *error = writer_ready(writer);
    if (error)
        return error;
    struct written_range *range = writer->last_range;
    if (!range || writer->last_range_section + 1 != writer->stream.section_count)
        return REFUSE("only memory that was the last thing added can be extended");
    if (size == 0)
        return NULL;
    error = check_free(writer, (struct written_range){range->address + range->size, size, range->kind});
    if (error)
        return error;
    writer->last_range_header.sh_size = range->size += size;
    stream_write(&writer->stream, bytes, size);
    stream_replace_header(&writer->stream, writer->last_range_section, &writer->last_range_header);
    return writer_status(writer);
}
