// Columns as wide as their contents. Long tables go out in batches, so they take little memory.
#ifndef VIEW_TABLE_H
#define VIEW_TABLE_H

#include "view/screen.h"

enum { MOST_COLUMNS = 12 };

struct table {
    struct screen *screen;
    const char *const *headings;
    size_t column_count, widths[MOST_COLUMNS];
    struct text cells; // terminated strings, row after row
    size_t cell_count;
};

// `headings` ends with NULL; one that starts with '>' is aligned to the right.
void table_begin(struct table *table, struct screen *screen, const char *const *headings);
// Rows end by themselves.
void table_cell(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);
// Prints the rows so far, so that something else can follow them.
void table_flush(struct table *table);
void table_end(struct table *table);

#endif
