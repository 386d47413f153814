// The elements of a buffer, as every face spells them.
#ifndef WORDS_MEMORY_H
#define WORDS_MEMORY_H

#include "analysis/memory/buffer.h"

// `format` is 0, or one of gdb's letters.
void add_element(struct text *text, const struct buffer *buffer, unsigned __int128 bits, char format);
// For one that was dumped.
void add_element_at(struct text *text, const struct buffer *buffer, uint64_t index);
// "[7]", or in an array with a shape "[3, 1]".
void add_element_position(struct text *text, const struct buffer *buffer, uint64_t index);

#endif
