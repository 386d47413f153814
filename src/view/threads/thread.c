#include "view/threads/thread.h"

#include "view/code/frame_text.h"
#include "json/records.h"

static void add_thread(struct output *output, const struct lane *lane)
{
    const struct place *error = warp_error_place(output->program, lane->warp, lane->row.exception);
    document_add(&output->document, "thread", thread_record(lane_thread(lane)));
    document_add(&output->document, "exception", exception_record(lane->row.exception));
    document_add(&output->document, "error_pc", error ? json_address(error->pc) : NULL);
}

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

void show_backtrace(struct output *output, const struct lane *lane, struct frames frames, bool full)
{
    if (output->is_json) {
        add_thread(output, lane);
        document_begin_list(&output->document, "frames");
        for (size_t i = 0; i < frames.count; i++)
            document_add_item(&output->document, frame_record(&frames.items[i]));
        return;
    }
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

void show_frame(struct output *output, const struct lane *lane, struct frames frames, size_t number)
{
    struct frame bare = {frames.items[number].place, frames.items[number].site};
    if (output->is_json) {
        add_thread(output, lane);
        document_add(&output->document, "frame_number", json_count(number));
        document_add(&output->document, "frame", frame_record(&frames.items[number]));
        return;
    }
    struct frame_layout layout = {.number_width = (size_t)snprintf(NULL, 0, "#%zu ", number),
                                  .show_pc = true};
    put_thread_heading(output, lane);
    put_frame(output, &layout, number, &bare);
    put_source_line(output, bare.site, 0);
}

static void put_no_variables(struct screen *screen, struct frames frames, size_t number)
{
    size_t outer = number;
    while (outer < frames.count && !frames.items[outer].site->scope)
        outer++;
    if (outer == number)
        put(screen, "No variables.");
    else if (outer < frames.count)
        put(screen, "No debug information here; try --frame %zu.", outer);
    else
        put(screen, "No variables: this code was not built with -G.");
    screen_break(screen);
}

void show_locals(struct output *output, const struct lane *lane, struct frames frames, size_t number)
{
    const struct frame *frame = &frames.items[number];
    show_frame(output, lane, frames, number);
    if (output->is_json) {
        document_begin_list(&output->document, "variables");
        for (size_t i = 0; i < frame->variable_count; i++)
            document_add_item(&output->document, variable_record(&frame->variables[i]));
    } else if (frame->variable_count) {
        put_variables(&output->screen, frame, 0);
    } else {
        put_no_variables(&output->screen, frames, number);
    }
}
