// A library can have a million symbols and gigabytes of debug information. libdwfl's look-ups by address
// search all symbols each time, and miss the units of clang, so all queries are answered in one pass.
#include "host/lines.h"

#include "base/limits.h"
#include "host/libdw.h"

#include <dwarf.h>

struct search {
    host_queries *queries;
    struct arena *arena;
    Dwarf_Die *unit;
    bool has_lines;
    uint64_t discarded_end; // the linker moves the code that it discards to address 0
};

static size_t first_from(const host_queries *queries, uint64_t address)
{
    return address ? ARRAY_RANK(queries, address, address - 1) : queries->count;
}

static void find_symbols(struct search *search, Dwfl_Module *module)
{
    host_queries *queries = search->queries;
    for (int number = libdw.dwfl_module_getsymtab(module); number-- > 0;) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = libdw.dwfl_module_getsym_info(module, number, &symbol, &start, NULL, NULL, NULL);
        if (!name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        for (size_t i = first_from(queries, start);
             i < queries->count && queries->items[i].address - start < symbol.st_size; i++)
            queries->items[i].symbol = arena_string(search->arena, name, strcspn(name, "@"));
    }
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return libdw.dwarf_formstring(libdw.dwarf_attr_integrate(entry, name, &attribute));
}

// 0 when absent.
static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return libdw.dwarf_formudata(libdw.dwarf_attr(entry, name, &attribute), &number) == 0 ? number : 0;
}

static const char *full_path(const struct search *search, const char *file)
{
    const char *folder = text_of(search->unit, DW_AT_comp_dir);
    bool is_relative = file && file[0] != '/' && folder && folder[0] == '/';
    return file ? arena_printf(search->arena, "%s%s%s", is_relative ? folder : "", is_relative ? "/" : "",
                               file)
                : NULL;
}

static void enter_function(const struct search *search, Dwarf_Die *entry, struct host_site *site)
{
    const char *name = text_of(entry, DW_AT_linkage_name);
    name = name ? name : text_of(entry, DW_AT_name);
    site->function = name ? arena_string(search->arena, name, strlen(name)) : NULL;
}

static void enter_inlined_calls(const struct search *search, Dwarf_Die scope, struct host_query *query)
{
    Dwarf_Die entry;
    for (int depth = 0; depth < LIMIT_SCOPE_DEPTH && libdw.dwarf_child(&scope, &entry) == 0;
         depth++, scope = entry) {
        while (libdw.dwarf_haspc(&entry, query->address) <= 0)
            if (libdw.dwarf_siblingof(&entry, &entry) != 0)
                return;
        if (libdw.dwarf_tag(&entry) != DW_TAG_inlined_subroutine)
            continue;
        Dwarf_Files *files = NULL;
        libdw.dwarf_getsrcfiles(search->unit, &files, NULL);
        query->site.file =
            full_path(search, libdw.dwarf_filesrc(files, number_of(&entry, DW_AT_call_file), NULL, NULL));
        query->site.line = (uint32_t)number_of(&entry, DW_AT_call_line);
        query->site =
            (struct host_site){.outer = arena_copy(search->arena, &query->site, 1, sizeof query->site)};
        enter_function(search, &entry, &query->site);
    }
}

// Calls `visit`, unless it is NULL, on each query that an entry's code holds. Gives their count.
static size_t visit_queries(struct search *search, Dwarf_Die *entry,
                            void (*visit)(struct search *, Dwarf_Die *, struct host_query *))
{
    host_queries *queries = search->queries;
    Dwarf_Addr base, start, end;
    size_t count = 0;
    for (ptrdiff_t at = 0; (at = libdw.dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
        if (!start)
            search->discarded_end = MAX(search->discarded_end, end);
        for (size_t i = first_from(queries, start); i < queries->count && queries->items[i].address < end;
             i++, count++)
            if (visit)
                visit(search, entry, &queries->items[i]);
    }
    return count;
}

static void place_in_function(struct search *search, Dwarf_Die *function, struct host_query *query)
{
    query->site = (struct host_site){0};
    enter_function(search, function, &query->site);
    enter_inlined_calls(search, *function, query);
}

static int search_function(Dwarf_Die *function, void *search)
{
    visit_queries(search, function, place_in_function);
    return DWARF_CB_OK;
}

static void place_on_line(struct search *search, Dwarf_Die *unit, struct host_query *query)
{
    // There the rows of discarded code are mixed with the true ones.
    Dwarf_Line *row =
        query->address > search->discarded_end ? libdw.dwarf_getsrc_die(unit, query->address) : NULL;
    int line;
    if (row && libdw.dwarf_lineno(row, &line) == 0) {
        query->site.file = full_path(search, libdw.dwarf_linesrc(row, NULL, NULL));
        query->site.line = (uint32_t)line;
        search->has_lines = true;
    }
}

static void find_sites(struct search *search, Dwfl_Module *module)
{
    Dwarf_Addr bias;
    while ((search->unit = libdw.dwfl_module_nextcu(module, search->unit, &bias))) {
        search->discarded_end = 0;
        if (!visit_queries(search, search->unit, NULL))
            continue;
        libdw.dwarf_getfuncs(search->unit, search_function, search, 0);
        visit_queries(search, search->unit, place_on_line);
    }
}

// libdw takes a section that it cannot decompress for one that is absent.
static const char *find_unreadable(Elf *elf, struct arena *arena)
{
    size_t names = 0;
    GElf_Shdr header;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        if ((same_text(name, ".debug_info") || same_text(name, ".debug_line")) &&
            header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0)
            return arena_printf(
                arena,
                "its compressed debug sections cannot be read (%s); build it with -gz=zlib or -gz=none",
                elf_errmsg(-1));
    }
    return NULL;
}

const char *host_lines_find(const char *path, const struct host_file *file, host_queries *queries,
                            struct arena *arena)
{
    if (libdw_load())
        return libdw_load();
    // The standard search would also ask the servers in DEBUGINFOD_URLS.
    const Dwfl_Callbacks callbacks = {.find_debuginfo = libdw.dwfl_build_id_find_debuginfo};
    struct search search = {queries, arena};
    Dwfl *session = libdw.dwfl_begin(&callbacks);
    Dwfl_Module *module = session ? libdw.dwfl_report_elf(session, path, path, -1, 0, true) : NULL;
    if (module && libdw.dwfl_report_end(session, NULL, NULL) == 0) {
        find_symbols(&search, module);
        find_sites(&search, module);
    }
    libdw.dwfl_end(session);
    return search.has_lines ? NULL : find_unreadable(file->elf, arena);
}
