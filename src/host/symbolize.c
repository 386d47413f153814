#include "host/symbolize.h"

#include "base/map.h"
#include "host/file.h"
#include "host/lines.h"

struct symbolizer {
    struct host_record *record;
    host_queries *modules;
    struct map strings; // -> string_ref
    struct arena arena;
};

// A return address can already belong to the next line.
static uint64_t address_in_file(const struct host_module_row *module, const struct frame_row *frame)
{
    return frame->pc - module->bias - !(frame->flags & FRAME_INTERRUPTED);
}

static void search_module(struct symbolizer *symbolizer, size_t number)
{
    host_queries *queries = &symbolizer->modules[number];
    struct host_record *record = symbolizer->record;
    const struct host_module_row *module = &record->modules.items[number];
    ARRAY_SORT(queries, compare_leading_u64);
    size_t distinct = 0;
    for (size_t i = 0; i < queries->count; i++)
        if (i == 0 || queries->items[i].address != queries->items[i - 1].address)
            queries->items[distinct++] = queries->items[i];
    queries->count = distinct;
    const char *path = host_string(record, module->path), *trouble = NULL;
    struct host_file file = {0};
    if (distinct && host_file_open(path, &file) && same_text(file.build_id, host_build_id(record, module)))
        trouble = host_lines_find(path, &file, queries, &symbolizer->arena);
    if (trouble)
        host_add_notice(record, "host frames in %s have no lines: %s", basename(path), trouble);
    host_file_close(&file);
}

static string_ref intern(struct symbolizer *symbolizer, const char *text)
{
    if (!text)
        return 0;
    string_ref *known = map_get(&symbolizer->strings, text, strlen(text) + 1);
    if (!known && (known = map_put_new(&symbolizer->strings, text, strlen(text) + 1, sizeof *known)))
        *known = host_add_string(symbolizer->record, text);
    return known ? *known : 0;
}

static void add_frames(struct symbolizer *symbolizer, struct frame_row raw)
{
    struct host_record *record = symbolizer->record;
    if (raw.flags & FRAME_PYTHON) {
        HOST_ADD(record, frames, raw);
        return;
    }
    const struct host_module_row *module = host_module(record, raw.module);
    const host_queries *queries = module ? &symbolizer->modules[raw.module - 1] : NULL;
    size_t rank = queries ? ARRAY_RANK(queries, address, address_in_file(module, &raw)) : 0;
    const struct host_query *query = rank ? &queries->items[rank - 1] : &(const struct host_query){0};
    for (const struct host_site *site = &query->site; site; site = site->outer) {
        // A function that is local to its file has its namespaces only in its symbol.
        const char *function = site->outer || !query->symbol ? site->function : query->symbol;
        HOST_ADD(record, frames,
                 {raw.pc, raw.module, intern(symbolizer, function), intern(symbolizer, site->file),
                  site->line, raw.flags | (site->outer ? FRAME_INLINED : 0)});
    }
}

static void rebuild_stacks(struct symbolizer *symbolizer)
{
    struct host_record *record = symbolizer->record;
    struct frame_row *raw = record->frames.items;
    record->frames = (__typeof__(record->frames)){0};
    for (size_t i = 0; i < record->stacks.count; i++) {
        struct stack_row *stack = &record->stacks.items[i];
        size_t first = record->frames.count;
        for (size_t j = 0; j < stack->frame_count; j++)
            add_frames(symbolizer, raw[stack->first_frame + j]);
        *stack = (struct stack_row){(uint32_t)first, (uint32_t)(record->frames.count - first)};
    }
    free(raw);
}

void host_symbolize(struct host_record *record)
{
    struct symbolizer symbolizer = {record};
    symbolizer.modules = ARENA_NEW(&symbolizer.arena, host_queries, record->modules.count + 1);
    if (heap_ran_out()) {
        arena_free(&symbolizer.arena);
        return;
    }
    for (size_t i = 0; i < record->frames.count; i++) {
        const struct frame_row *frame = &record->frames.items[i];
        const struct host_module_row *module = host_module(record, frame->module);
        struct host_query *query = module ? ARRAY_PUSH(&symbolizer.modules[frame->module - 1]) : NULL;
        if (query)
            query->address = address_in_file(module, frame);
    }
    for (size_t i = 0; i < record->modules.count; i++)
        search_module(&symbolizer, i);
    rebuild_stacks(&symbolizer);
    for (size_t i = 0; i < record->modules.count; i++)
        free(symbolizer.modules[i].items);
    map_free(&symbolizer.strings, NULL);
    arena_free(&symbolizer.arena);
}
