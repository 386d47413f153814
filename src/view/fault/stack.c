// The call stack in the crash report, where it has to share one screen with the rest.
#include "analysis/code/library.h"
#include "view/code/frame_text.h"
#include "view/fault/parts.h"

enum { SHORTEST_FOLD = 2, MOST_FOLDED_FILES = 3 };

struct stack_view {
    struct output *output;
    const struct detail *detail;
    struct frames frames;
    struct frame_layout layout;
};

static bool is_key(const struct stack_view *view, size_t number)
{
    return number == 0 || number == view->layout.user_frame;
}

// A stack that is all library code has nothing better to show than that code.
static bool can_fold(const struct stack_view *view, size_t number)
{
    size_t user = view->layout.user_frame;
    return !view->detail->is_full && user < view->frames.count && !is_key(view, number) &&
           (number < user || frame_is_library(&view->frames.items[number]));
}

// How many frames the row that begins at `first` stands for.
static size_t row_length(const struct stack_view *view, size_t first)
{
    size_t end = first;
    while (end < view->frames.count && can_fold(view, end))
        end++;
    return end - first >= SHORTEST_FOLD ? end - first : 1;
}

static void put_fold(const struct stack_view *view, size_t first, size_t count)
{
    const char *files[MOST_FOLDED_FILES];
    size_t file_count = 0;
    bool has_more = false;
    struct text text = {0};
    text_printf(&text, "#%zu-%zu  %s", first, first + count - 1, counted(count, "library frame").text);
    for (size_t i = first; i < first + count && !has_more; i++) {
        const struct source_file *file = view->frames.items[i].site->file;
        size_t known = 0;
        while (file && known < file_count && !same_text(files[known], basename(file->path)))
            known++;
        has_more = file && known == MOST_FOLDED_FILES;
        if (file && known == file_count && !has_more) {
            files[file_count++] = basename(file->path);
            text_printf(&text, "%s%s", known ? ", " : " in ", files[known]);
        }
    }
    static const char hint[] = "; --full unfolds";
    text_add(&text, has_more ? ", ..." : "");
    put_clipped(&view->output->screen, text_string(&text), text.length, SCREEN_WIDTH - strlen(hint));
    put_styled(&view->output->screen, STYLE_FAINT, hint);
    screen_break(&view->output->screen);
    text_free(&text);
}

static void put_row(const struct stack_view *view, size_t number)
{
    struct screen *screen = &view->output->screen;
    const struct frame *frame = &view->frames.items[number];
    put_frame(view->output, &view->layout, number, frame);
    if (is_key(view, number) || view->detail->is_full)
        put_source_line(view->output, frame->site, 0);
    if (view->detail->is_full)
        put_variables(screen, frame, VARIABLE_INDENT);
    else
        put_variables_packed(
            screen, frame, false,
            view->detail->most[is_key(view, number) ? PART_KEY_VARIABLE_LINES : PART_OTHER_VARIABLE_LINES]);
}

// The innermost rows, the user's own frame and the outermost. What lies between is only counted.
static void put_short_stack(struct output *output, struct frames frames, const struct detail *detail)
{
    struct stack_view view = {output, detail, frames, lay_out_frames(frames, false)};
    view.layout.fits_screen = !detail->is_full;
    size_t most = detail->most[frames_have_variables(frames) ? PART_FRAMES_WITH_VARIABLES : PART_FRAMES];
    // In a library's own kernel, the outer frames are those that say what it was doing.
    size_t user = view.layout.user_frame,
           outer = MIN(user < frames.count ? 1 : most - most / 2, frames.count);
    for (size_t i = 0, rows = 0, length; i < frames.count; i += length, rows++) {
        size_t next_kept = MIN(i <= user ? user : SIZE_MAX, frames.count - outer);
        length = row_length(&view, i);
        if (length > 1) {
            put_fold(&view, i, length);
        } else if (i && rows + outer >= most && next_kept > i + 1) {
            length = next_kept - i;
            put_styled(&output->screen, STYLE_FAINT, "... %s; bt shows all",
                       counted(length, "more frame").text);
            screen_break(&output->screen);
        } else {
            put_row(&view, i);
        }
    }
}

static void put_raising(struct output *output, const struct whereabouts *where, const struct detail *detail)
{
    static const char mark[] = "   <- your code";
    struct screen *screen = &output->screen;
    const struct frame *chain = where->frames.items;
    size_t count = chain->place->site_count, left_out = 0;
    struct text text = {0};
    for (size_t i = 0; i < count; i++) {
        if (i >= MAX(detail->most[PART_FRAMES_WITH_VARIABLES] / 2, 1) && i != where->own) {
            left_out++;
            continue;
        }
        text_truncate(&text, 0);
        add_place(&text, &chain[i]);
        put(screen, i ? "  inlined into" : "Raised in");
        put_wrapped(screen, LABEL_WIDTH, " %s", text_string(&text));
        if (i && i == where->own)
            put_styled(screen, STYLE_STRONG, "%s", screen->column + strlen(mark) > SCREEN_WIDTH ? "" : mark);
        screen_break(screen);
        if (i == 0 || i == where->own)
            put_source_line(output, chain[i].site, 0);
    }
    text_free(&text);
    if (left_out)
        put_styled(screen, STYLE_FAINT, "(and %s) ", counted(left_out, "more inlined frame").text);
    put(screen, "The thread then ran on, and stopped here:");
    screen_break(screen);
}

void put_fault_stack(struct output *output, const struct fault *fault, const struct detail *detail)
{
    const struct whereabouts *where = &fault->where;
    if (where->frames.count == 0)
        return;
    screen_break(&output->screen);
    if (where->ran_on)
        put_raising(output, where, detail);
    put_short_stack(output, where->is_stop || where->ran_on ? fault->frames : where->frames, detail);
}
