// The views of one thread, and of single places in the code.
#ifndef VIEW_THREAD_H
#define VIEW_THREAD_H

#include "eval/frames.h"
#include "view/output.h"

// `full` adds the locals to the text; JSON always has them.
void show_backtrace(struct output *output, const struct lane *lane, struct frames frames, bool full);
void show_frame(struct output *output, const struct lane *lane, struct frames frames, size_t number);
// Up to `count` lines from that one on. Returns how many there were.
uint32_t show_source(struct output *output, struct site from, uint64_t count, uint32_t marked_line);
void show_locals(struct output *output, const struct lane *lane, struct frames frames, size_t number);
// The machine holds the registers of frame `number`. `names` is NULL for all, or like " R4  P0 ".
failure *show_registers(struct output *output, const struct machine *machine, struct frames frames,
                        size_t number, const char *names);
// `queries` are what the user typed for each place.
void show_symbols(struct output *output, const char *const *queries, const struct place *const *places,
                  size_t count);

#endif
