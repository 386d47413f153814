#include "view/code/frame_text.h"

#include "analysis/code/library.h"
#include "core/exception.h"
#include "eval/notation.h"

enum { NARROWEST_NAME = 16, WIDEST_NAME_COLUMN = 44, WIDEST_PACKED = 60 };

void put_thread_heading(struct output *output, const struct lane *lane)
{
    const struct block *block = lane->warp->block;
    put_styled(&output->screen, STYLE_STRONG, "Grid %" PRIu64 " %s", block->row.grid,
               thread_phrase(lane_thread(lane)).text);
    put(&output->screen, ", device %" PRIu32 " SM %" PRIu32 " warp %" PRIu32 " lane %" PRIu32,
        block->sm->device->row.id, block->sm->row.id, lane->warp->row.id, lane->row.id);
    if (lane->row.exception)
        put_styled(&output->screen, STYLE_ALARM, ": %s", exception_info(lane->row.exception)->name);
    screen_break(&output->screen);
}

struct frame_layout lay_out_frames(struct frames frames, bool show_pc)
{
    struct frame_layout layout = {.number_width =
                                      (size_t)snprintf(NULL, 0, "#%zu ", MAX(frames.count, 1) - 1),
                                  .user_frame = first_user_frame(frames),
                                  .show_pc = show_pc};
    for (size_t i = 0; i < frames.count; i++)
        layout.name_width =
            MAX(layout.name_width, strnlen(brief_name(frames.items[i].site->names), WIDEST_NAME_COLUMN));
    return layout;
}

void put_frame(struct output *output, const struct frame_layout *layout, size_t number,
               const struct frame *frame)
{
    struct screen *screen = &output->screen;
    put(screen, "#%zu", number);
    screen_pad(screen, layout->number_width);
    if (layout->show_pc)
        put_styled(screen, STYLE_FAINT, "0x%" PRIx64 "  ", frame->place->pc);
    struct phrase position = position_phrase(frame);
    const char *name = brief_name(frame->site->names);
    const char *remark = frame->site->inlined     ? " (inlined)"
                         : frame->place->function ? ""
                         : frame->site->names     ? " (in the driver)"
                                                  : " (in no image)";
    const char *mark = number && number == layout->user_frame ? "   <- your code" : "";
    size_t name_column = screen->column,
           taken = name_column + strlen("   ") + strlen(position.text) + strlen(remark) + strlen(mark);
    size_t room = layout->fits_screen
                      ? MAX(SCREEN_WIDTH - MIN(taken, (size_t)SCREEN_WIDTH), (size_t)NARROWEST_NAME)
                      : SIZE_MAX;
    screen_style(screen, STYLE_FUNCTION);
    put_ending(screen, strlen(name) > room ? shorten_name(&output->program->arena, name, room) : name, room);
    screen_style(screen, STYLE_PLAIN);
    screen_pad(screen, name_column + MIN(layout->name_width, room));
    put_styled(screen, STYLE_FILE, "   %s", position.text);
    put(screen, "%s", remark);
    if (*mark)
        put_styled(screen, STYLE_STRONG, "%s", mark);
    screen_break(screen);
}

void put_source_line(struct output *output, const struct site *site, size_t indent)
{
    struct screen *screen = &output->screen;
    struct source_line line = sources_line(output->sources, site);
    if (!line.text)
        return;
    screen_pad(screen, indent);
    put_styled(screen, STYLE_FAINT, "%8" PRIu32 " | ", site->line);
    size_t at = 0;
    while (at < line.length && (line.text[at] == ' ' || line.text[at] == '\t'))
        at++;
    struct text text = {0};
    for (; at < line.length && text.length < (size_t)8 * SCREEN_WIDTH; at++)
        text_append(&text, line.text[at] == '\t' ? " " : &line.text[at], 1);
    const char *mark = source_mark(line.match);
    put_clipped(screen, text_string(&text), text.length,
                SCREEN_WIDTH - screen->column - (mark ? strlen("   ()") + strlen(mark) : 0));
    text_free(&text);
    if (mark)
        put_styled(screen, line.match == SOURCE_CHANGED ? STYLE_ALARM : STYLE_FAINT, "   (%s)", mark);
    screen_break(screen);
}

static void set_assignment(struct text *text, const struct shown_variable *variable)
{
    text_truncate(text, 0);
    text_printf(text, "%s%s%s = ", variable->name, variable->is_shadowed ? " (shadowed)" : "",
                variable->is_uncertain ? " (uncertain)" : "");
    add_value(text, variable->value, variable->state);
}

void put_variables(struct screen *screen, const struct frame *frame, size_t indent)
{
    struct text text = {0};
    for (size_t i = 0; i < frame->variable_count; i++) {
        const struct shown_variable *variable = &frame->variables[i];
        set_assignment(&text, variable);
        screen_pad(screen, indent);
        put_styled(screen, STYLE_FAINT, "%s", variable->is_argument ? "arg   " : "local ");
        put_styled(screen, variable->value ? STYLE_PLAIN : STYLE_FAINT, "%s", text_string(&text));
        screen_break(screen);
    }
    text_free(&text);
}

struct packing {
    struct screen *screen;
    size_t lines, most_lines, left_out;
};

static void pack(struct packing *packing, const struct text *item, enum style style)
{
    struct screen *screen = packing->screen;
    size_t width = MIN(item->length, (size_t)WIDEST_PACKED),
           reserve = packing->lines == packing->most_lines ? sizeof "; 99 more" : 0;
    bool fits = packing->lines && screen->column + strlen(", ") + width + reserve <= SCREEN_WIDTH;
    if (packing->left_out || (!fits && packing->lines == packing->most_lines)) {
        packing->left_out++;
        return;
    }
    put(screen, "%s", fits ? ", " : packing->lines ? "," : "");
    if (!fits && packing->lines++)
        screen_break(screen);
    screen_pad(screen, VARIABLE_INDENT);
    if (item->length > width)
        put_clipped(screen, item->bytes, item->length, width);
    else
        put_styled(screen, style, "%s", text_string(item));
}

size_t put_variables_packed(struct screen *screen, const struct frame *frame, bool arguments_only,
                            size_t most_lines)
{
    struct packing packing = {.screen = screen, .most_lines = most_lines};
    struct text text = {0};
    // Values first, so that what is cut off says the least.
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < frame->variable_count; i++) {
            const struct shown_variable *variable = &frame->variables[i];
            if ((variable->is_argument || !arguments_only) && pass == (!arguments_only && !variable->value)) {
                set_assignment(&text, variable);
                pack(&packing, &text, variable->value ? STYLE_PLAIN : STYLE_FAINT);
            }
        }
    text_free(&text);
    if (packing.lines && packing.left_out)
        put(screen, "; %zu more", packing.left_out);
    if (packing.lines)
        screen_break(screen);
    return packing.lines;
}
