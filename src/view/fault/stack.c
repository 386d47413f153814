// The call stack in the crash report, where it has to share one screen with the rest.
#include "view/code/frame_text.h"
#include "view/inspect.h"

enum {
    MOST_FRAMES = 12,
    MOST_FRAMES_WITH_VARIABLES = 6,
    OUTER_FRAMES = 2,
    VARIABLE_LINES = 4,
    FIRST_FRAME_LINES = 3
};

// Leaves out the middle of a long stack, unless `full`.
static void put_short_stack(struct output *output, struct frames frames, bool full)
{
    struct frame_layout layout = lay_out_frames(frames, false);
    size_t most = full ? SIZE_MAX : MOST_FRAMES, skipped = 0, lines = 0;
    for (size_t i = 0; !full && i < frames.count; i++)
        if (frames.items[i].variable_count)
            most = MOST_FRAMES_WITH_VARIABLES;
    for (size_t i = 0; i < frames.count; i++) {
        const struct frame *frame = &frames.items[i];
        bool is_key = i == 0 || i == layout.user_frame;
        if (frames.count - 1 > most && !is_key && i >= most - OUTER_FRAMES &&
            i < frames.count - OUTER_FRAMES) {
            skipped++;
            continue;
        }
        if (skipped) {
            put_styled(&output->screen, STYLE_FAINT, "... %s; bt shows all",
                       counted(skipped, "more frame").text);
            screen_break(&output->screen);
            skipped = 0;
        }
        put_frame(output, &layout, i, frame);
        if (is_key || full)
            put_source_line(output, frame->site, 0);
        if (full)
            put_variables(&output->screen, frame, VARIABLE_INDENT);
        else
            lines += put_variables_packed(&output->screen, frame, false,
                                          is_key                   ? FIRST_FRAME_LINES
                                          : lines < VARIABLE_LINES ? 2
                                                                   : 1);
    }
}

static void put_raising(struct output *output, const struct whereabouts *where, bool full)
{
    const struct frame *chain = where->frames.items;
    struct text text = {0};
    for (size_t i = 0; i < chain->place->site_count; i++) {
        if (!full && i >= MOST_FRAMES_WITH_VARIABLES && i != where->own)
            continue;
        text_truncate(&text, 0);
        add_place(&text, &chain[i]);
        put(&output->screen, "%s %s", i ? "  inlined into" : "Raised in", text_string(&text));
        if (i && i == where->own)
            put_styled(&output->screen, STYLE_STRONG, "   <- your code");
        screen_break(&output->screen);
        if (i == 0 || i == where->own)
            put_source_line(output, chain[i].site, 0);
    }
    text_free(&text);
    put(&output->screen, "The thread then ran on, and stopped here:");
    screen_break(&output->screen);
}

void put_fault_stack(struct output *output, const struct fault *fault, bool full)
{
    const struct whereabouts *where = &fault->where;
    if (where->frames.count == 0)
        return;
    screen_break(&output->screen);
    if (where->ran_on)
        put_raising(output, where, full);
    put_short_stack(output, where->is_stop || where->ran_on ? fault->frames : where->frames, full);
}
