#include "view/threads/thread.h"

#include "eval/arguments.h"
#include "eval/notation.h"
#include "view/code/frame_text.h"

// The stack is where the warp stopped, which need not be where it faulted.
static void put_error_pc(struct output *output, const struct lane *lane)
{
    const struct place *error = warp_error_place(output->program, lane->warp, lane->row.exception);
    if (!error || error->pc == lane->row.pc || !lane->row.exception)
        return;
    struct text text = {0};
    add_place(&text, &(struct frame){error, error->sites});
    put(&output->screen, "Raised at 0x%" PRIx64 ", %s; the thread then ran on to:", error->pc,
        text_string(&text));
    screen_break(&output->screen);
    text_free(&text);
}

void backtrace_text(struct output *output, const struct lane *lane, struct frames frames)
{
    bool full = output->is_full;
    put_thread_heading(output, lane);
    put_error_pc(output, lane);
    struct frame_layout layout = lay_out_frames(frames, true);
    for (size_t i = 0; i < frames.count; i++) {
        put_frame(output, &layout, i, &frames.items[i]);
        if (full || i == 0 || i == layout.user_frame)
            put_source_line(output, frames.items[i].site, 0);
        if (full)
            put_variables(&output->screen, &frames.items[i], VARIABLE_INDENT);
        else
            put_variables_packed(&output->screen, &frames.items[i], true, SIZE_MAX);
    }
}

void frame_text(struct output *output, const struct lane *lane, struct frames frames, size_t number)
{
    struct frame bare = {frames.items[number].place, frames.items[number].site};
    struct frame_layout layout = {.number_width = (size_t)snprintf(NULL, 0, "#%zu ", number),
                                  .show_pc = true};
    put_thread_heading(output, lane);
    put_frame(output, &layout, number, &bare);
    put_source_line(output, bare.site, 0);
}

static void put_no_variables(struct output *output, const struct lane *lane, struct frames frames,
                             size_t number)
{
    struct screen *screen = &output->screen;
    const char *setting =
        kernel_arguments(output->program, lane->warp->block->grid).compiler->switches.variables;
    size_t outer = number;
    while (outer < frames.count && !frames.items[outer].site->scope)
        outer++;
    if (outer == number)
        put(screen, "No variables.");
    else if (outer < frames.count)
        put(screen, "No debug information here; try --frame %zu.", outer);
    else if (setting)
        put(screen, "No variables: this code was not built with %s.", setting);
    else
        put(screen, "No variables: this kernel's compiler describes none.");
    screen_break(screen);
}

void locals_text(struct output *output, const struct lane *lane, struct frames frames, size_t number)
{
    const struct frame *frame = &frames.items[number];
    frame_text(output, lane, frames, number);
    if (frame->variable_count)
        put_variables(&output->screen, frame, 0);
    else
        put_no_variables(output, lane, frames, number);
}

static void put_register(struct screen *screen, const struct named_register *one)
{
    enum { CELL_WIDTH = 22, PREDICATE_WIDTH = 11, ROW_WIDTH = 4 * CELL_WIDTH };
    bool is_predicate = is_predicate_bank(one->bank);
    size_t width = is_predicate ? PREDICATE_WIDTH : CELL_WIDTH;
    if (screen->column > ROW_WIDTH - width)
        screen_break(screen);
    screen_pad(screen, roundup(screen->column + (screen->column > 0), width));
    put_styled(screen, STYLE_STRONG, "%-5s ", one->name.text);
    if (one->word.state == KNOWN)
        put(screen, is_predicate ? "%" PRIu32 : "0x%08" PRIx32, one->word.value);
    else
        put_styled(screen, STYLE_FAINT, "<%s>", availability_words(one->word.state));
}

void registers_text(struct output *output, const struct register_listing *listing)
{
    if (listing->state != KNOWN) {
        put(&output->screen, "The registers are %s.", availability_words(listing->state));
        screen_break(&output->screen);
    }
    for (size_t i = 0; i < listing->registers.count; i++) {
        const struct named_register *one = &listing->registers.items[i];
        put_register(&output->screen, one);
        if (i + 1 == listing->registers.count || one[1].bank != one->bank)
            screen_break(&output->screen);
    }
}
