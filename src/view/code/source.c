#include "view/code/source.h"

#include "eval/missing_code.h"
#include "view/code/frame_text.h"
#include "json/records.h"

uint32_t show_source(struct output *output, struct site from, uint64_t count, uint32_t marked_line)
{
    uint32_t shown = 0;
    struct source_line line = sources_line(&output->sources, &from);
    if (source_mark(line.match))
        damage_note(&output->program->notices, "%s: %s", basename(from.file->path), source_mark(line.match));
    if (output->is_json) {
        document_add(&output->document, "file", json_text(from.file->path));
        document_add(&output->document, "first_line", json_count(from.line));
        document_begin_list(&output->document, "lines");
    }
    for (; shown < count && (line = sources_line(&output->sources, &from)).text; shown++, from.line++) {
        if (output->is_json) {
            document_add_item(&output->document, json_text_part(line.text, (int)line.length));
            continue;
        }
        put_styled(&output->screen, STYLE_FAINT, "%s%6" PRIu32 " | ", from.line == marked_line ? "=>" : "  ",
                   from.line);
        for (const char *at = line.text, *end = at + line.length, *tab; at < end; at = tab + 1) {
            tab = memchr(at, '\t', (size_t)(end - at));
            tab = tab ? tab : end;
            put_clipped(&output->screen, at, (size_t)(tab - at), SIZE_MAX);
            put(&output->screen, "%s", tab < end ? "    " : "");
            if (tab == end)
                break;
        }
        screen_break(&output->screen);
    }
    return shown;
}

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

void show_symbols(struct output *output, const char *const *queries, const struct place *const *places,
                  size_t count)
{
    if (output->is_json)
        document_begin_list(&output->document, "results");
    for (size_t i = 0; i < count; i++) {
        struct frames frames = frames_at_place(output->program, places[i]);
        if (!output->is_json) {
            put_symbol(output, queries[i], frames);
            continue;
        }
        json *record = json_record();
        json_set(record, "query", json_text(queries[i]));
        json_set(record, "pc", pc_record(places[i]));
        json_set(record, "frames", frames_record(frames));
        document_add_item(&output->document, record);
    }
}
