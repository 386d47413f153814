// Source lines, and the places in them that a PC stands for.
#ifndef VIEW_CODE_SOURCE_H
#define VIEW_CODE_SOURCE_H

#include "view/output.h"

// Up to `count` lines from that one on. Returns how many there were.
uint32_t show_source(struct output *output, struct site from, uint64_t count, uint32_t marked_line);
// `queries` are what the user typed for each place.
void show_symbols(struct output *output, const char *const *queries, const struct place *const *places,
                  size_t count);

#endif
