// A set of lanes, by its pattern.
#ifndef WORDS_LANES_H
#define WORDS_LANES_H

#include "base/text.h"

// "lane 3", "all lanes", "odd lanes", "every 4th lane from 1", "all lanes but 7", or else "lanes 0-3, 7".
// There must be some.
void add_lanes(struct text *text, uint32_t lanes);

#endif
