// Source positions in a host program or library, through libdwarf.
#ifndef DWARF_HOST_LINES_H
#define DWARF_HOST_LINES_H

#include "base/arena.h"

struct host_site {
    const char *function, *file; // NULL when unknown
    uint32_t line;
    const struct host_site *outer; // where this was inlined; NULL in the real function
};

struct host_query {
    uint64_t address;             // as in the file
    const struct host_site *site; // the innermost; NULL when the file says nothing of it
};

// Answers the queries that have no site yet. They are in the order of their addresses.
void host_lines_find(const char *path, struct host_query *queries, size_t count, struct arena *arena);

#endif
