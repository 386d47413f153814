// .debug_line, with NVIDIA's extension for inlining. Opening finds the sequences; each is decoded when
// it is first asked about.
#ifndef CUBIN_LINES_H
#define CUBIN_LINES_H

#include "cubin/image.h"

struct source_file {
    const char *path;
    uint64_t size, time; // when it was compiled, and of its last change before that; 0 when unknown
};

struct line_row {
    uint64_t address;
    const struct source_file *file;   // NULL when unknown
    uint32_t line, column;            // 0 when unknown
    const struct line_row *call_site; // an earlier row, when this one was inlined
    const char *inlined_name;         // mangled; NULL when unknown
};

struct line_table;

// `lines` and `strings` are .debug_line and .debug_str. NULL when memory runs out.
struct line_table *line_table_open(struct span lines, struct span strings, const char *label,
                                   struct damage *damage);
// Accepts NULL.
void line_table_close(struct line_table *table);
// The last row at or before the address, in a sequence that has not ended by then; or NULL.
const struct line_row *line_table_find(struct line_table *table, uint64_t address);
// A file by its number in the unit that describes the address, or NULL.
const struct source_file *line_table_file(struct line_table *table, uint64_t address, uint64_t number);

#endif
