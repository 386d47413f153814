// Builds with libdwarf 20210528 and with 0.9 and later. A host program's debug information can run to
// gigabytes, so only the units that hold a query are read. Whatever cannot be read stays unknown.
#include "dwarf/host_lines.h"

#include "base/array.h"
#include "base/limits.h"

#include <dwarf.h>
#include <libdwarf.h>

enum { LONGEST_ORIGIN_CHAIN = 8 };

struct search {
    Dwarf_Debug debug;
    Dwarf_Error error;
    struct arena *arena;
    struct host_query *queries;
    size_t count;
    struct host_site **sites; // by query, while its unit is read

    Dwarf_Half version;
    Dwarf_Addr base;
    char **files;
    Dwarf_Signed file_count;
};

// Of queries.
typedef ARRAY(size_t) indices;

static bool ok(struct search *search, int result)
{
    if (result == DW_DLV_ERROR)
        dwarf_dealloc_error(search->debug, search->error);
    return result == DW_DLV_OK;
}

static size_t first_from(const struct search *search, uint64_t address)
{
    return address ? array_rank(search->queries, search->count, sizeof *search->queries, 0, address - 1) : 0;
}

// The linker moves the code that it discards to address 0.
static void add_queries(struct search *search, uint64_t start, uint64_t end, indices *found)
{
    for (size_t i = first_from(search, start); start && i < search->count && search->queries[i].address < end;
         i++)
        if (!search->queries[i].site && ARRAY_PUSH(found))
            found->items[found->count - 1] = i;
}

static void search_old_ranges(struct search *search, Dwarf_Die entry, Dwarf_Off offset, indices *found)
{
    Dwarf_Ranges *ranges;
    Dwarf_Signed count;
    Dwarf_Unsigned bytes;
    if (!ok(search, dwarf_get_ranges_b(search->debug, offset, entry, &offset, &ranges, &count, &bytes,
                                       &search->error)))
        return;
    Dwarf_Addr base = search->base;
    for (Dwarf_Signed i = 0; i < count; i++)
        if (ranges[i].dwr_type == DW_RANGES_ADDRESS_SELECTION)
            base = ranges[i].dwr_addr2;
        else
            add_queries(search, base + ranges[i].dwr_addr1, base + ranges[i].dwr_addr2, found);
#ifdef DW_LIBDWARF_VERSION_MAJOR
    dwarf_dealloc_ranges(search->debug, ranges, count);
#else
    dwarf_ranges_dealloc(search->debug, ranges, count);
#endif
}

static void search_range_list(struct search *search, Dwarf_Attribute attribute, Dwarf_Half form,
                              Dwarf_Unsigned value, indices *found)
{
    Dwarf_Rnglists_Head head;
    Dwarf_Unsigned count, offset, first, second, start, end;
    if (!ok(search,
            dwarf_rnglists_get_rle_head(attribute, form, value, &head, &count, &offset, &search->error)))
        return;
    for (Dwarf_Unsigned i = 0; i < count; i++) {
        unsigned length, kind;
        Dwarf_Bool unavailable = false;
        if (ok(search, dwarf_get_rnglists_entry_fields_a(head, i, &length, &kind, &first, &second,
                                                         &unavailable, &start, &end, &search->error)) &&
            !unavailable && kind != DW_RLE_end_of_list && kind != DW_RLE_base_address &&
            kind != DW_RLE_base_addressx)
            add_queries(search, start, end, found);
    }
    dwarf_dealloc_rnglists_head(head);
}

// The queries that an entry's code holds. The caller frees the items.
static indices queries_in(struct search *search, Dwarf_Die entry)
{
    indices found = {0};
    Dwarf_Attribute ranges;
    Dwarf_Addr low, high;
    Dwarf_Half form;
    enum Dwarf_Form_Class class;
    Dwarf_Unsigned value;
    if (ok(search, dwarf_attr(entry, DW_AT_ranges, &ranges, &search->error))) {
        if (ok(search, dwarf_whatform(ranges, &form, &search->error)) &&
            ok(search, form == DW_FORM_sec_offset ? dwarf_global_formref(ranges, &value, &search->error)
                                                  : dwarf_formudata(ranges, &value, &search->error))) {
            if (search->version < 5)
                search_old_ranges(search, entry, value, &found);
            else
                search_range_list(search, ranges, form, value, &found);
        }
        dwarf_dealloc_attribute(ranges);
    } else if (ok(search, dwarf_lowpc(entry, &low, &search->error)) &&
               ok(search, dwarf_highpc_b(entry, &high, &form, &class, &search->error))) {
        add_queries(search, low, class == DW_FORM_CLASS_CONSTANT ? low + high : high, &found);
    }
    return found;
}

// 0 when absent.
static uint64_t number_of(struct search *search, Dwarf_Die entry, Dwarf_Half name, bool is_reference)
{
    Dwarf_Attribute attribute;
    Dwarf_Unsigned value = 0;
    if (!ok(search, dwarf_attr(entry, name, &attribute, &search->error)))
        return 0;
    ok(search, is_reference ? dwarf_global_formref(attribute, &value, &search->error)
                            : dwarf_formudata(attribute, &value, &search->error));
    dwarf_dealloc_attribute(attribute);
    return value;
}

static const char *inherited_text(struct search *search, Dwarf_Die entry, Dwarf_Half name, int depth)
{
    char *text;
    if (ok(search, dwarf_die_text(entry, name, &text, &search->error)))
        return arena_string(search->arena, text, strlen(text));
    uint64_t offset = number_of(search, entry, DW_AT_abstract_origin, true);
    offset = offset ? offset : number_of(search, entry, DW_AT_specification, true);
    Dwarf_Die origin;
    if (!offset || depth == LONGEST_ORIGIN_CHAIN ||
        !ok(search, dwarf_offdie_b(search->debug, offset, true, &origin, &search->error)))
        return NULL;
    const char *found = inherited_text(search, origin, name, depth + 1);
    dwarf_dealloc_die(origin);
    return found;
}

static const char *file_name(struct search *search, uint64_t number)
{
    number -= search->version < 5;
    return number < (uint64_t)search->file_count
               ? arena_string(search->arena, search->files[number], strlen(search->files[number]))
               : NULL;
}

static void enter_function(struct search *search, Dwarf_Die entry, bool is_inlined, size_t query)
{
    struct host_site *site = ARENA_NEW(search->arena, struct host_site, 1), *outer = search->sites[query];
    if (!site)
        return;
    site->function = inherited_text(search, entry, DW_AT_linkage_name, 0);
    site->function = site->function ? site->function : inherited_text(search, entry, DW_AT_name, 0);
    if (is_inlined && outer) {
        outer->file = file_name(search, number_of(search, entry, DW_AT_call_file, false));
        outer->line = (uint32_t)number_of(search, entry, DW_AT_call_line, false);
        site->outer = outer;
    }
    search->sites[query] = site;
}

static void search_children(struct search *search, Dwarf_Die parent, int depth)
{
    Dwarf_Die entry, next;
    bool more = depth < LIMIT_SCOPE_DEPTH && ok(search, dwarf_child(parent, &entry, &search->error));
    for (; more; entry = next) {
        Dwarf_Half tag = 0;
        ok(search, dwarf_tag(entry, &tag, &search->error));
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
            indices found = queries_in(search, entry);
            for (size_t i = 0; i < found.count; i++)
                enter_function(search, entry, tag == DW_TAG_inlined_subroutine, found.items[i]);
            free(found.items);
        }
        // A lambda's code is described inside a function that does not hold it, so all children count.
        search_children(search, entry, depth + 1);
        next = NULL;
        more = ok(search, dwarf_siblingof_b(search->debug, entry, true, &next, &search->error));
        dwarf_dealloc_die(entry);
    }
}

static void place_queries(struct search *search, Dwarf_Line row, uint64_t start, uint64_t end)
{
    indices found = {0};
    Dwarf_Unsigned line, file;
    add_queries(search, start, end, &found);
    for (size_t i = 0; i < found.count; i++) {
        struct host_site **site = &search->sites[found.items[i]];
        *site = *site ? *site : ARENA_NEW(search->arena, struct host_site, 1);
        if (*site && ok(search, dwarf_lineno(row, &line, &search->error)) &&
            ok(search, dwarf_line_srcfileno(row, &file, &search->error))) {
            (*site)->line = (uint32_t)line;
            (*site)->file = file_name(search, file);
        }
    }
    free(found.items);
}

static void search_lines(struct search *search, Dwarf_Die unit)
{
    Dwarf_Unsigned version;
    Dwarf_Small tables;
    Dwarf_Line_Context context;
    Dwarf_Line *rows;
    Dwarf_Signed count;
    if (!ok(search, dwarf_srclines_b(unit, &version, &tables, &context, &search->error)))
        return;
    if (!ok(search, dwarf_srclines_from_linecontext(context, &rows, &count, &search->error)))
        count = 0;
    Dwarf_Addr start = 0, end = 0;
    Dwarf_Bool between_sequences = true;
    bool is_discarded = false;
    for (Dwarf_Signed i = 0; i < count && ok(search, dwarf_lineaddr(rows[i], &end, &search->error)); i++) {
        if (between_sequences)
            is_discarded = end == 0;
        else if (!is_discarded)
            place_queries(search, rows[i - 1], start, end);
        start = end;
        ok(search, dwarf_lineendsequence(rows[i], &between_sequences, &search->error));
    }
    dwarf_srclines_dealloc_b(context);
}

static void search_unit(struct search *search, Dwarf_Die unit)
{
    if (!ok(search, dwarf_lowpc(unit, &search->base, &search->error)))
        search->base = 0;
    indices held = queries_in(search, unit);
    if (held.count && ok(search, dwarf_srcfiles(unit, &search->files, &search->file_count, &search->error))) {
        search_children(search, unit, 0);
        search_lines(search, unit);
        for (Dwarf_Signed i = 0; i < search->file_count; i++)
            dwarf_dealloc(search->debug, search->files[i], DW_DLA_STRING);
        dwarf_dealloc(search->debug, search->files, DW_DLA_LIST);
        for (size_t i = 0; i < held.count; i++)
            search->queries[held.items[i]].site = search->sites[held.items[i]];
    }
    free(held.items);
}

void host_lines_find(const char *path, struct host_query *queries, size_t count, struct arena *arena)
{
    struct search search = {.arena = arena,
                            .queries = queries,
                            .count = count,
                            .sites = ARENA_NEW(arena, struct host_site *, count)};
    if (!search.sites)
        return;
#ifdef DW_LIBDWARF_VERSION_MAJOR
    int result = dwarf_init_path(path, NULL, 0, DW_GROUPNUMBER_ANY, NULL, NULL, &search.debug, &search.error);
#else
    int result = dwarf_init_path(path, NULL, 0, DW_DLC_READ, DW_GROUPNUMBER_ANY, NULL, NULL, &search.debug,
                                 NULL, 0, NULL, &search.error);
#endif
    if (result == DW_DLV_ERROR)
        dwarf_dealloc(NULL, search.error, DW_DLA_ERROR);
    if (result != DW_DLV_OK)
        return;
    Dwarf_Unsigned next;
    Dwarf_Half type;
    Dwarf_Die unit;
    while (ok(&search, dwarf_next_cu_header_d(search.debug, true, NULL, &search.version, NULL, NULL, NULL,
                                              NULL, NULL, NULL, &next, &type, &search.error)) &&
           ok(&search, dwarf_siblingof_b(search.debug, NULL, true, &unit, &search.error))) {
        search_unit(&search, unit);
        dwarf_dealloc_die(unit);
    }
#ifdef DW_LIBDWARF_VERSION_MAJOR
    dwarf_finish(search.debug);
#else
    dwarf_finish(search.debug, &search.error);
#endif
}
