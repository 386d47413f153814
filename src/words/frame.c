#include "words/frame.h"

#include "eval/notation.h"

#include <stdio.h>

const char *brief_name(const struct names *names)
{
    return names ? names->brief : "??";
}

const char *kernel_brief_name(struct program *program, const struct grid *grid)
{
    return brief_name(place_names(grid_kernel(program, grid)));
}

struct phrase position_phrase(const struct frame *frame)
{
    const struct place *place = frame->place;
    const struct site *site = frame->site;
    struct phrase phrase;
    if (site->line)
        snprintf(phrase.text, sizeof phrase.text, "%.80s:%" PRIu32,
                 site->file ? basename(site->file->path) : "??", site->line);
    else if (place->function)
        snprintf(phrase.text, sizeof phrase.text, "+0x%" PRIx64, place->pc - place->function->address);
    else
        snprintf(phrase.text, sizeof phrase.text, "0x%" PRIx64, place->pc);
    return phrase;
}

void add_place(struct text *text, const struct frame *frame)
{
    if (frame->place->function)
        text_printf(text, "%s%s", brief_name(frame->site->names), frame->site->line ? " at " : "");
    text_add(text, position_phrase(frame).text);
}

struct phrase thread_phrase(struct thread_id id)
{
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "block " XYZ_FORMAT " thread " XYZ_FORMAT,
             XYZ(id.warp->block->row.index), XYZ(id.thread));
    return phrase;
}

const char *source_mark(enum source_match match)
{
    return match == SOURCE_CHANGED       ? "the file has changed since the build"
           : match == SOURCE_UNCONFIRMED ? "may have changed"
                                         : NULL;
}

void add_value(struct text *text, const char *value, enum availability state)
{
    if (value)
        text_add(text, value);
    else
        text_printf(text, "<%s>", availability_words(state));
}
