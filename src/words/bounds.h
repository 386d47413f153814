#ifndef WORDS_BOUNDS_H
#define WORDS_BOUNDS_H

#include "analysis/fault/bounds.h"

// "index 9000000 is out of bounds for dimension 0 of arg1, whose extent is 50"
void add_bad_index(struct text *text, const struct bad_index *bad);
// "&arg1[9000000, 3], but arg1 is float32[50, 16]"
void add_bad_element(struct text *text, const struct bad_index *bad);
// "9000000 was loaded from arg2[5] at lookup.py:7". Only for one with a source.
void add_index_source(struct text *text, const struct bad_index *bad);

#endif
