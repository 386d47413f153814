// Frames, threads and variables as text.
#ifndef VIEW_CODE_FRAME_TEXT_H
#define VIEW_CODE_FRAME_TEXT_H

#include "analysis/threads/census.h"
#include "eval/frames.h"
#include "view/output.h"

enum { VARIABLE_INDENT = 6 };

// "??" for NULL.
const char *brief_name(const struct names *names);
const char *kernel_brief_name(struct program *program, const struct grid *grid);
// "gather.cu:5"; without a line "+0x410", and without a function the PC.
struct phrase position_phrase(const struct frame *frame);
// "row_at at gather.cu:5" or "lookup+0x410"
void add_place(struct text *text, const struct frame *frame);
// "block (1,0,0) thread (32,0,0)"
struct phrase thread_phrase(struct thread_id id);
// The line above a thread's stack, locals or registers.
void put_thread_heading(struct output *output, const struct lane *lane);

// How to lay out the frames of one stack.
struct frame_layout {
    size_t number_width, name_width;
    size_t user_frame; // marked, unless it is frame 0
    bool show_pc;
};

struct frame_layout lay_out_frames(struct frames frames, bool show_pc);
void put_frame(struct output *output, const struct frame_layout *layout, size_t number,
               const struct frame *frame);
// A few words for a line that may not be the one compiled, or NULL.
const char *source_mark(enum source_match match);
// Nothing when the file is not found.
void put_source_line(struct output *output, const struct site *site, size_t indent);
// "<optimized out>" where there is no value.
void add_value(struct text *text, const char *value, enum availability state);
// One to a line, in full.
void put_variables(struct screen *screen, const struct frame *frame, size_t indent);
// Several to a line, with long values cut. Returns how many lines that took.
size_t put_variables_packed(struct screen *screen, const struct frame *frame, bool arguments_only,
                            size_t most_lines);

#endif
