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

static bool has_variables(struct frames frames)
{
    for (size_t i = 0; i < frames.count; i++)
        if (frames.items[i].variable_count)
            return true;
    return false;
}

// Leaves out the middle of a long stack, unless `full`.
static void put_short_stack(struct output *output, struct frames frames, bool full)
{
    struct frame_layout layout = lay_out_frames(frames, false);
    size_t most = full                    ? SIZE_MAX
                  : has_variables(frames) ? MOST_FRAMES_WITH_VARIABLES
                                          : MOST_FRAMES,
           skipped = 0, lines = 0;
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

static bool same_lines(const struct place *a, const struct place *b)
{
    bool same = a->function == b->function && a->site_count == b->site_count;
    for (size_t i = 0; same && i < a->site_count; i++)
        same = a->sites[i].names == b->sites[i].names &&
               site_position(a, &a->sites[i]) == site_position(b, &b->sites[i]);
    return same;
}

// The chain at the fault, then the callers of the function that holds it.
static struct frames with_callers(struct program *program, struct frames chain, struct frames stack)
{
    size_t inner = stack.items[0].place->site_count, callers = stack.count - inner;
    struct frame *items = ARENA_NEW(&program->arena, struct frame, chain.count + callers);
    if (!items)
        return chain;
    memcpy(items, chain.items, chain.count * sizeof *items);
    memcpy(items + chain.count, stack.items + inner, callers * sizeof *items);
    return (struct frames){items, chain.count + callers};
}

void put_fault_stack(struct output *output, const struct fault *fault, bool full)
{
    struct screen *screen = &output->screen;
    struct frames chain = fault->kind == VERDICT_TRAP ? fault->site_frames : fault->location,
                  stack = fault->frames;
    if (chain.count == 0 && stack.count == 0)
        return;
    screen_break(screen);
    bool is_trap_with_variables = fault->kind == VERDICT_TRAP && has_variables(stack);
    if (chain.count == 0 || stack.count == 0 || is_trap_with_variables ||
        same_lines(chain.items[0].place, stack.items[0].place)) {
        put_short_stack(output, stack.count ? stack : chain, full);
        return;
    }
    // The warp ran on. Its variables belong to where it stopped, so then both places are shown.
    if (!has_variables(stack) && chain.items[0].place->function == stack.items[0].place->function) {
        put_short_stack(output, with_callers(output->program, chain, stack), full);
        return;
    }
    struct text text = {0};
    for (size_t i = 0; i < chain.count && (full || i < MOST_FRAMES_WITH_VARIABLES); i++) {
        text_truncate(&text, 0);
        add_place(&text, &chain.items[i]);
        put(screen, "%s %s", i ? "  inlined into" : "Raised in", text_string(&text));
        screen_break(screen);
        if (i == 0)
            put_source_line(output, chain.items[0].site, 0);
    }
    text_free(&text);
    put(screen, "The thread then ran on, and stopped here:");
    screen_break(screen);
    put_short_stack(output, stack, full);
}
