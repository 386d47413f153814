// Source lines, and the places in them that a PC stands for.
#include "eval/missing_code.h"
#include "view/code/code.h"
#include "view/code/frame_text.h"

static void put_symbol(struct output *output, const char *query, struct frames frames)
{
    struct screen *screen = &output->screen;
    put_styled(screen, STYLE_STRONG, "%s", query);
    screen_break(screen);
    for (size_t i = 0; i < frames.count; i++) {
        const struct frame *frame = &frames.items[i];
        const struct place *place = frame->place;
        put(screen, "#%zu ", i);
        put_styled(screen, STYLE_FUNCTION, "%s", brief_name(frame->site->names));
        if (place->function && !frame->site->inlined)
            put(screen, "+0x%" PRIx64, place->pc - place->function->address);
        if (frame->site->line)
            put_styled(screen, STYLE_FILE, "   %s:%" PRIu32,
                       frame->site->file ? frame->site->file->path : "??", frame->site->line);
        if (frame->site->inlined || !place->function)
            put(screen, " (%s)", frame->site->inlined ? "inlined" : no_image_words(output->program));
        screen_break(screen);
        put_source_line(output, frame->site, 0);
    }
}

void symbols_text(struct output *output, const char *const *queries, const struct place *const *places,
                  size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_symbol(output, queries[i], frames_at_place(output->program, places[i]));
}

static void put_without_tabs(struct screen *screen, struct source_line line)
{
    const char *at = line.text, *end = at + line.length;
    for (const char *tab; (tab = memchr(at, '\t', (size_t)(end - at))); at = tab + 1) {
        put_clipped(screen, at, (size_t)(tab - at), SIZE_MAX);
        put(screen, "    ");
    }
    put_clipped(screen, at, (size_t)(end - at), SIZE_MAX);
}

void source_text(struct output *output, const struct source_excerpt *excerpt)
{
    for (uint32_t i = 0, line = excerpt->first.line; i < excerpt->lines.count; i++, line++) {
        put_styled(&output->screen, STYLE_FAINT, "%s%6" PRIu32 " | ",
                   line == excerpt->marked_line ? "=>" : "  ", line);
        put_without_tabs(&output->screen, excerpt->lines.items[i]);
        screen_break(&output->screen);
    }
}
