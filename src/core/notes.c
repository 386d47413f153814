#include "core/notes.h"

#include "base/elf_note.h"
#include "core/host_calls.h"
#include "core/host_parameters.h"

// The body of the last note of that type. Notes of other owners are none of our business, damaged or not.
static struct span find_note(struct core *core, enum note_type type)
{
    struct span found = {0};
    for (size_t i = 0; i < core->notes.count; i++) {
        const struct extent *section = &core->notes.items[i];
        const uint8_t *bytes = store_pin(core->store, section->offset, section->size);
        if (!bytes)
            damage_note(core->damage, "a note section is cut or unreadable");
        struct cursor cursor = cursor_at((struct span){bytes, bytes ? section->size : 0}, 0);
        for (struct elf_note note; cursor_note(&cursor, 4, &note);) {
            if (note.type != type || !same_text(note.owner, NOTE_OWNER))
                continue;
            if (cursor.overrun)
                damage_note(core->damage, "a note of ours reaches past the end of its section");
            found = note.body;
        }
    }
    return found;
}

// Rows only grow, so a longer one is from a later release. What an older one lacks is zero.
static void *copy_rows(struct core *core, struct span bytes, struct table_header table, size_t row_size,
                       size_t *count)
{
    if (table.row_size < (table.kind == TABLE_API_CALLS ? offsetof(struct api_call_row, block) : row_size)) {
        damage_note(core->damage, "table %" PRIu32 " of the host notes has rows that are too short",
                    table.kind);
        table.row_count = 0;
    }
    char *rows = heap_alloc(table.row_count + (size_t)1, row_size);
    *count = rows && bytes.bytes ? table.row_count : 0;
    for (size_t i = 0; i < *count; i++)
        memcpy(rows + i * row_size, bytes.bytes + i * table.row_size, MIN(row_size, table.row_size));
    return rows;
}

static void read_table(struct core *core, struct host_record *record, struct table_header table,
                       struct span bytes)
{
#define READ_TABLE(id, member, type)                                                               \
    if (table.kind == (id) && !record->member.items) {                                             \
        record->member.items = copy_rows(core, bytes, table, sizeof(type), &record->member.count); \
        record->member.capacity = record->member.count;                                            \
    }
    HOST_TABLES(READ_TABLE)
}

// Version 1 kept every value. Its words are wiped too, since the strings are written out whole.
static void clean_stored_command(struct host_record *record)
{
    struct process_row *process = record->process.items;
    size_t start = MIN(process->command, record->strings.count);
    struct cursor cursor =
        cursor_at((struct span){(uint8_t *)record->strings.items, record->strings.count}, start);
    for (uint32_t i = 0; start && i < process->word_count && cursor_left(&cursor); i++)
        cursor_string(&cursor);
    if (cursor.at == start)
        return;
    host_set_command(record, process, (struct span){cursor.span.bytes + start, cursor.at - start});
    memset(record->strings.items + start, 0, cursor.at - start);
}

// Version 1 did not say which calls and allocations it had dropped, so they may have been any.
static void assume_losses(struct host_record *record)
{
    enum { FREED_THAT_FIT = 8192 };
    const struct process_row *process = record->process.items;
    uint64_t first = record->calls.count ? record->calls.items[0].number : 0;
    if (first > 1)
        HOST_ADD(record, earlier, {first - 1, first - 1});
    if (process->allocations_lost || process->calls_made > FREED_THAT_FIT)
        HOST_ADD(record, forgotten, {0, UINT64_MAX});
}

static void read_host_note(struct core *core, struct span note, struct host_record *record)
{
    struct cursor cursor = cursor_at(note, 0);
    uint32_t version = cursor_u32(&cursor), tables = cursor_u32(&cursor);
    if (version < 1 || version > HOST_NOTE_VERSION) {
        damage_note(core->damage, "the host notes have version %" PRIu32 ", which this release cannot read",
                    version);
        return;
    }
    for (; tables && !cursor.overrun; tables--) {
        struct table_header table;
        table.kind = cursor_u32(&cursor);
        table.row_size = cursor_u32(&cursor);
        table.row_count = cursor_u32(&cursor);
        struct span bytes = cursor_take(&cursor, (uint64_t)table.row_size * table.row_count);
        if (!cursor.overrun)
            read_table(core, record, table, bytes);
    }
    if (cursor.overrun || record->process.count != 1)
        damage_note(core->damage, "the host notes are damaged: %s",
                    cursor.overrun ? "a table reaches past their end" : "they describe no single process");
    if (record->process.count != 1)
        return;
    clean_stored_command(record);
    if (version == 1)
        assume_losses(record);
    host_index_calls(record);
    host_drop_needless_parameters(core, record);

    const char *job = host_string(record, record->process.items->job);
    record->job = job && *job ? job : NULL;
}

const struct host_record *core_host_record(struct core *core)
{
    if (!core->host_is_read) {
        core->host_is_read = true;
        struct span note = find_note(core, NOTE_HOST);
        if (note.size)
            read_host_note(core, note, &core->host);
    }
    return core->host.process.count == 1 ? &core->host : NULL;
}

const struct host_record *core_recording(struct core *core)
{
    const struct host_record *record = core_host_record(core);
    return record && record->process.items->is_recorded ? record : NULL;
}

void core_read_coverage(struct core *core)
{
    struct coverage *coverage = &core->coverage;
    struct cursor cursor = cursor_at(find_note(core, NOTE_COVERAGE), 0);
    if (!cursor_left(&cursor))
        return;
    bool is_known = cursor_u32(&cursor) == COVERAGE_NOTE_VERSION;
    coverage->origin = cursor_u32(&cursor);
    coverage->flags = cursor_u32(&cursor);
    uint32_t gaps = cursor_u32(&cursor);
    coverage->original_threads = cursor_u64(&cursor);
    uint64_t ranges = cursor_u64(&cursor);
    for (; is_known && gaps && !cursor.overrun; gaps--) {
        struct gap gap = {.count = cursor_u64(&cursor)};
        gap.what = cursor_string(&cursor);
        gap.why = cursor_string(&cursor);
        if (!cursor.overrun)
            ARRAY_ADD(&coverage->gaps, gap);
    }
    for (; is_known && ranges && !cursor.overrun; ranges--) {
        struct memory_range range = {.address = cursor_u64(&cursor)};
        range.size = cursor_u64(&cursor);
        range.managed = cursor_u64(&cursor);
        ARRAY_ADD(&coverage->ranges, range);
    }
    ranges_index(&coverage->ranges);
    if (!is_known || cursor.overrun) {
        damage_note(core->damage, "the note on what the core leaves out is damaged, or from a later release");
        coverage->origin = ORIGIN_DRIVER;
        coverage->flags = COVERS_SOME_MEMORY;
        coverage->ranges.count = 0;
        core->threads_lost = true;
    } else if (coverage->flags & COVERAGE_LOST_THREADS) {
        damage_note(core->damage, "some threads could not be read when the core was written");
        core->threads_lost = true;
    }
}
