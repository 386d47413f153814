#include "host/symbolize.h"

#include "base/map.h"
#include "dwarf/host_lines.h"
#include "host/file.h"

struct module_queries {
    ARRAY(struct host_query) list;
    const char **symbols; // by query
};

struct symbolizer {
    struct host_record *record;
    struct module_queries *modules;
    struct map strings; // -> string_ref
    struct arena arena;
};

// A return address can already belong to the next line.
static uint64_t address_in_file(const struct host_module_row *module, const struct frame_row *frame)
{
    return frame->pc - module->bias - !(frame->flags & FRAME_INTERRUPTED);
}

static void name_queries(const struct host_file *file, Elf_Scn *table, const GElf_Shdr *header,
                         struct module_queries *queries, struct arena *arena)
{
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int number = 0; data && gelf_getsym(data, number, &symbol); number++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !symbol.st_value)
            continue;
        for (size_t i = ARRAY_RANK(&queries->list, address, symbol.st_value - 1);
             i < queries->list.count && queries->list.items[i].address - symbol.st_value < symbol.st_size;
             i++) {
            const char *name =
                queries->symbols[i] ? NULL : elf_strptr(file->elf, header->sh_link, symbol.st_name);
            if (name)
                queries->symbols[i] = arena_string(arena, name, strcspn(name, "@"));
        }
    }
}

static void search_file(const char *path, const char *build_id, struct module_queries *queries,
                        struct arena *arena)
{
    struct host_file file;
    if (host_file_open(path, &file) && same_text(file.build_id, build_id)) {
        GElf_Shdr header;
        for (Elf_Scn *section = NULL; (section = elf_nextscn(file.elf, section));)
            if (gelf_getshdr(section, &header) &&
                (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
                name_queries(&file, section, &header, queries, arena);
        host_lines_find(path, queries->list.items, queries->list.count, arena);
    }
    host_file_close(&file);
}

static void search_module(struct symbolizer *symbolizer, size_t number)
{
    struct module_queries *queries = &symbolizer->modules[number];
    const struct host_module_row *module = &symbolizer->record->modules.items[number];
    struct arena *arena = &symbolizer->arena;
    ARRAY_SORT(&queries->list, compare_leading_u64);
    size_t distinct = 0;
    for (size_t i = 0; i < queries->list.count; i++)
        if (i == 0 || queries->list.items[i].address != queries->list.items[i - 1].address)
            queries->list.items[distinct++] = queries->list.items[i];
    queries->list.count = distinct;
    if (!distinct || !(queries->symbols = ARENA_NEW(arena, const char *, distinct)))
        return;
    const char *build_id = host_string(symbolizer->record, module->build_id);
    build_id = build_id ? build_id : "";
    search_file(host_string(symbolizer->record, module->path), build_id, queries, arena);
    if (strlen(build_id) > 2)
        search_file(arena_printf(arena, "/usr/lib/debug/.build-id/%.2s/%s.debug", build_id, build_id + 2),
                    build_id, queries, arena);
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
    const struct host_module_row *module = host_module(record, raw.module);
    const struct module_queries *queries = module ? &symbolizer->modules[raw.module - 1] : NULL;
    size_t rank =
        queries && queries->symbols ? ARRAY_RANK(&queries->list, address, address_in_file(module, &raw)) : 0;
    const char *symbol = rank ? queries->symbols[rank - 1] : NULL;
    const struct host_site *site = rank ? queries->list.items[rank - 1].site : NULL;
    site = site ? site : &(const struct host_site){0};
    for (; site; site = site->outer) {
        // A function that is local to its file has its namespaces only in its symbol.
        const char *function = site->outer || !symbol ? site->function : symbol;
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
    symbolizer.modules = ARENA_NEW(&symbolizer.arena, struct module_queries, record->modules.count + 1);
    if (!symbolizer.modules || record->out_of_memory) {
        arena_free(&symbolizer.arena);
        return;
    }
    for (size_t i = 0; i < record->frames.count; i++) {
        const struct frame_row *frame = &record->frames.items[i];
        const struct host_module_row *module = host_module(record, frame->module);
        struct host_query *query = module ? ARRAY_PUSH(&symbolizer.modules[frame->module - 1].list) : NULL;
        if (query)
            query->address = address_in_file(module, frame);
        record->out_of_memory |= module && !query;
    }
    for (size_t i = 0; i < record->modules.count; i++)
        search_module(&symbolizer, i);
    rebuild_stacks(&symbolizer);
    for (size_t i = 0; i < record->modules.count; i++)
        free(symbolizer.modules[i].list.items);
    map_free(&symbolizer.strings, NULL);
    arena_free(&symbolizer.arena);
}
