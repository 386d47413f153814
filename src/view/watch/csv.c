// An expression across threads, a row for each.
#include "view/watch/watch.h"

// A spreadsheet runs a cell that begins with one of these signs, unless it is a number.
static void add_cell(struct text *row, const char *cell)
{
    char *end = (char *)cell;
    bool is_sign = *cell && strchr("=+-@\t\r", *cell), needs_quotes = strpbrk(cell, ",;\"") != NULL;
    if (is_sign)
        strtod(cell, &end);
    text_add(row, needs_quotes ? "\"" : "");
    text_add(row, is_sign && *end ? "'" : "");
    for (; *cell; cell++)
        text_append(row, *cell == '"' ? "\"\"" : cell, 1 + (*cell == '"'));
    text_add(row, needs_quotes ? "\"" : "");
}

void watch_csv(struct screen *screen, const struct watch *watch)
{
    struct text row = {0};
    put(screen,
        "device,sm,warp,lane,grid,block_x,block_y,block_z,thread_x,thread_y,thread_z,state,uncertain,value");
    screen_break(screen);
    for (size_t i = 0; i < watch->samples.count; i++) {
        const struct sample *sample = &watch->samples.items[i];
        const struct block *block = sample->id.warp->block;
        text_truncate(&row, 0);
        text_printf(&row, "%u,%u,%u,%u,%" PRIu64 ",%u,%u,%u,%u,%u,%u,%s,%d,", block->sm->device->row.id,
                    block->sm->row.id, sample->id.warp->row.id, sample->id.lane, block->row.grid,
                    XYZ(block->row.index), XYZ(sample->id.thread), reading_state_name(sample->outcome->state),
                    sample->is_uncertain);
        add_cell(&row, sample->outcome->state == KNOWN ? sample->outcome->text : "");
        put_clipped(screen, text_string(&row), row.length, SIZE_MAX);
        screen_break(screen);
    }
    text_free(&row);
}
