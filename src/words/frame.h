// Functions, places, threads and values, in the words that every face uses.
#ifndef WORDS_FRAME_H
#define WORDS_FRAME_H

#include "analysis/code/sources.h"
#include "analysis/threads/census.h"
#include "base/phrase.h"
#include "eval/frames.h"

// "??" for NULL.
const char *brief_name(const struct names *names);
const char *kernel_brief_name(struct program *program, const struct grid *grid);
// "gather.cu:5"; without a line "+0x410", and without a function the PC.
struct phrase position_phrase(const struct frame *frame);
// "row_at at gather.cu:5" or "lookup+0x410"
void add_place(struct text *text, const struct frame *frame);
// "block (1,0,0) thread (32,0,0)"
struct phrase thread_phrase(struct thread_id id);
// A few words for a line that may not be the one compiled, or NULL.
const char *source_mark(enum source_match match);
// "<optimized out>" where there is no value.
void add_value(struct text *text, const char *value, enum availability state);

#endif
