// Frames, threads and variables as text.
#ifndef VIEW_CODE_FRAME_TEXT_H
#define VIEW_CODE_FRAME_TEXT_H

#include "view/output.h"
#include "words/frame.h"

enum { VARIABLE_INDENT = 6 };

// The line above a thread's stack, locals or registers.
void put_thread_heading(struct output *output, const struct lane *lane);

// How to lay out the frames of one stack.
struct frame_layout {
    size_t number_width, name_width;
    size_t user_frame; // marked, unless it is frame 0
    bool show_pc;
    bool fits_screen; // by shortening the names
};

struct frame_layout lay_out_frames(struct frames frames, bool show_pc);
void put_frame(struct output *output, const struct frame_layout *layout, size_t number,
               const struct frame *frame);
// Nothing when the file is not found.
void put_source_line(struct output *output, const struct site *site, size_t indent);
// One to a line, in full.
void put_variables(struct screen *screen, const struct frame *frame, size_t indent);
// Several to a line, with long values cut. Returns how many lines that took.
size_t put_variables_packed(struct screen *screen, const struct frame *frame, bool arguments_only,
                            size_t most_lines);

#endif
