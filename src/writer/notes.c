#include "writer/notes.h"

#include "writer/writer.h"

static void add_table(struct text *note, enum table_kind kind, const void *rows, size_t row_size,
                      size_t count)
{
    struct table_header header = {kind, (uint32_t)row_size, (uint32_t)count};
    text_append(note, (const char *)&header, sizeof header);
    if (count)
        text_append(note, rows, row_size * count);
}

failure *writer_add_host_record(struct cudbgcore_writer *writer, const struct host_record *record)
{
    struct text note = {0};
    struct host_note_header header = {HOST_NOTE_VERSION, TABLE_KIND_END - 1};
    text_append(&note, (const char *)&header, sizeof header);
#define ADD_TABLE(kind, member, type) \
    add_table(&note, kind, record->member.items, sizeof(type), record->member.count);
    HOST_TABLES(ADD_TABLE)
    failure *error = heap_ran_out()
                         ? fail_memory()
                         : cudbgcore_writer_add_note(writer, NOTE_OWNER, NOTE_HOST, note.bytes, note.length);
    text_free(&note);
    return error;
}

failure *writer_add_coverage(struct cudbgcore_writer *writer, const struct coverage *coverage)
{
    HEAP_SCOPE(&writer->ran_out);
    struct text note = {0};
    struct coverage_header header = {
        COVERAGE_NOTE_VERSION,          coverage->origin,           coverage->flags,
        (uint32_t)coverage->gaps.count, coverage->original_threads, coverage->ranges.count};
    text_append(&note, (const char *)&header, sizeof header);
    for (size_t i = 0; i < coverage->gaps.count; i++) {
        const struct gap *gap = &coverage->gaps.items[i];
        text_append(&note, (const char *)&gap->count, sizeof gap->count);
        text_append(&note, gap->what, strlen(gap->what) + 1);
        text_append(&note, gap->why, strlen(gap->why) + 1);
    }
    for (size_t i = 0; i < coverage->ranges.count; i++) {
        const struct memory_range *range = &coverage->ranges.items[i];
        struct coverage_range row = {range->address, range->size, range->managed};
        text_append(&note, (const char *)&row, sizeof row);
    }
    failure *error = heap_ran_out() ? fail_memory()
                                    : cudbgcore_writer_add_note(writer, NOTE_OWNER, NOTE_COVERAGE, note.bytes,
                                                                note.length);
    text_free(&note);
    return error;
}
