#include "eval/sites.h"

static struct site site_of_row(const struct line_row *row)
{
    return row ? (struct site){.file = row->file, .line = row->line, .column = row->column}
               : (struct site){0};
}

// With -G, inlining is in the scopes. Leaves the real function's site unnamed.
static size_t follow_scopes(struct program *program, struct line_table *lines, struct scope *scope,
                            uint64_t address, struct site *sites)
{
    size_t last = 0;
    sites[0].scope = scope;
    for (; scope && last + 1 < LIMIT_INLINE_DEPTH; scope = scope->parent) {
        if (scope->kind != SCOPE_INLINED_CALL)
            continue;
        sites[last].inlined = true;
        sites[last].names = scope->name ? program_names(program, scope->name) : NULL;
        sites[++last] =
            (struct site){.file = lines ? line_table_file(lines, address, scope->call_file) : NULL,
                          .line = scope->call_line,
                          .column = scope->call_column,
                          .scope = scope->parent};
    }
    return last + 1;
}

// With -lineinfo, it is in the rows.
static size_t follow_rows(struct program *program, const struct line_row *row, struct site *sites)
{
    size_t last = 0;
    for (; row && row->call_site && last + 1 < LIMIT_INLINE_DEPTH; row = row->call_site) {
        sites[last].inlined = true;
        sites[last].names = row->inlined_name ? program_names(program, row->inlined_name) : NULL;
        sites[++last] = site_of_row(row->call_site);
    }
    return last + 1;
}

size_t find_sites(struct program *program, struct binary *binary, const struct symbol *function,
                  uint64_t address, struct site *sites)
{
    struct line_table *lines = binary_lines(binary);
    const struct line_row *row = lines ? line_table_find(lines, address) : NULL;
    // A compiler's helper has no rows, and the last row of the function before it runs over it.
    if (row && row->address < function->address)
        row = NULL;
    sites[0] = site_of_row(row);
    struct scopes *scopes = binary_scopes(binary);
    struct scope *scope = scopes ? scopes_find(scopes, function, address) : NULL;
    size_t count =
        scope ? follow_scopes(program, lines, scope, address, sites) : follow_rows(program, row, sites);
    sites[count - 1].names = program_names(program, function->name);
    return count;
}
