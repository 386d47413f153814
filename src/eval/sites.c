#include "eval/sites.h"

struct naming {
    struct name_table *table;
    const struct compiler_entry *compiler;
};

static const struct names *name_of(const struct naming *naming, const char *symbol)
{
    return symbol ? callee_names_for(naming->table, naming->compiler, symbol) : NULL;
}

static struct site site_of_row(const struct line_row *row)
{
    return row ? (struct site){.file = row->file, .line = row->line, .column = row->column}
               : (struct site){0};
}

// With -G, inlining is in the scopes. Leaves the real function's site unnamed.
static size_t follow_scopes(const struct naming *naming, struct line_table *lines, struct scope *scope,
                            uint64_t address, struct site *sites)
{
    size_t last = 0;
    sites[0].scope = scope;
    for (; scope && last + 1 < LIMIT_INLINE_DEPTH; scope = scope->parent) {
        if (scope->kind != SCOPE_INLINED_CALL)
            continue;
        sites[last].inlined = true;
        sites[last].names = name_of(naming, scope->name);
        sites[++last] =
            (struct site){.file = lines ? line_table_file(lines, address, scope->call_file) : NULL,
                          .line = scope->call_line,
                          .column = scope->call_column,
                          .scope = scope->parent};
    }
    return last + 1;
}

// With -lineinfo, it is in the rows.
static size_t follow_rows(const struct naming *naming, const struct line_row *row, struct site *sites)
{
    size_t last = 0;
    for (; row && row->call_site && last + 1 < LIMIT_INLINE_DEPTH; row = row->call_site) {
        sites[last].inlined = true;
        sites[last].names = name_of(naming, row->inlined_name);
        sites[++last] = site_of_row(row->call_site);
    }
    return last + 1;
}

size_t find_sites(struct name_table *names, struct function function, uint64_t address, struct site *sites)
{
    const struct naming naming = {names, binary_compiler(function.binary)};
    struct line_table *lines = binary_lines(function.binary);
    const struct line_row *row = lines ? line_table_find(lines, address) : NULL;
    // A compiler's helper has no rows, and the last row of the function before it runs over it.
    if (row && row->address < function.symbol->address)
        row = NULL;
    sites[0] = site_of_row(row);
    struct scopes *scopes = binary_scopes(function.binary);
    struct scope *scope = scopes ? scopes_find(scopes, function.symbol, address) : NULL;
    size_t count =
        scope ? follow_scopes(&naming, lines, scope, address, sites) : follow_rows(&naming, row, sites);
    sites[count - 1].names = name_of(&naming, function.symbol->name);
    return count;
}
