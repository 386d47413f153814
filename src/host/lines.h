// Functions and source positions in a host program or library, through libdwfl.
#ifndef HOST_LINES_H
#define HOST_LINES_H

#include "base/arena.h"
#include "base/array.h"
#include "host/file.h"

struct host_site {
    const char *function, *file; // NULL when unknown
    uint32_t line;
    const struct host_site *outer; // where this was inlined; NULL in the real function
};

struct host_query {
    uint64_t address;      // as in the file
    const char *symbol;    // NULL when none holds it
    struct host_site site; // the innermost
};
typedef ARRAY(struct host_query) host_queries; // by address

// Answers from that file, and from the debug file that its build id names. Gives the reason if their debug
// sections cannot be read, and else NULL.
const char *host_lines_find(const char *path, const struct host_file *file, host_queries *queries,
                            struct arena *arena);

#endif
