#include "view/table.h"

enum { BATCH_ROWS = 4096, GAP = 2 };

void table_flush(struct table *table)
{
    const char *cell = text_string(&table->cells), *end = cell + table->cells.length;
    for (size_t i = 0, start = 0; cell < end; i++, cell += strlen(cell) + 1) {
        size_t column = i % table->column_count, width = table->widths[column];
        if (*cell) {
            screen_pad(table->screen, start + (table->headings[column][0] == '>' ? width - strlen(cell) : 0));
            put_clipped(table->screen, cell, strlen(cell), SIZE_MAX);
        }
        start += width + GAP;
        if (column + 1 == table->column_count) {
            screen_break(table->screen);
            start = 0;
        }
    }
    text_truncate(&table->cells, 0);
    table->cell_count = 0;
}

void table_begin(struct table *table, struct screen *screen, const char *const *headings)
{
    *table = (struct table){.screen = screen, .headings = headings};
    while (headings[table->column_count])
        table->column_count++;
    for (size_t i = 0; i < table->column_count; i++)
        table_cell(table, "%s", headings[i] + (headings[i][0] == '>'));
}

void table_cell(struct table *table, const char *format, ...)
{
    size_t start = table->cells.length, *width = &table->widths[table->cell_count++ % table->column_count];
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&table->cells, format, arguments);
    va_end(arguments);
    *width = MAX(*width, table->cells.length - start);
    text_append(&table->cells, "", 1);
    if (table->cell_count == BATCH_ROWS * table->column_count)
        table_flush(table);
}

void table_end(struct table *table)
{
    table_flush(table);
    text_free(&table->cells);
}
