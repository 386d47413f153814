// UTF-8, whatever the locale of the process.
#ifndef BASE_CHARACTERS_H
#define BASE_CHARACTERS_H

#include "base/util.h"

// The length of the character at `bytes`, or 0 when it is invalid.
size_t decode_character(const char *bytes, size_t length, uint32_t *character);
// Controls, and the marks that reorder or break text.
bool character_is_unsafe(uint32_t character);

#endif
