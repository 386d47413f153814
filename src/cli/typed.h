// Values as people type them. Spaces around them do not matter.
#ifndef CLI_TYPED_H
#define CLI_TYPED_H

#include "analysis/code/lookup.h"
#include "base/text_file.h"

// With or without the parentheses that reports print.
bool parse_xyz(const char *text, uint32_t index[3]);
// "90", "1.5m", "1h30m", "10 min"
bool parse_duration(const char *text, double *seconds);
// "4096", "500K", "1.5 GiB", "64mb": all powers of 1024
bool parse_size(const char *text, uint64_t *bytes);
// The place of the word among "a|b|c", from 1.
bool parse_choice(const char *text, const char *choices, int *choice);
// Decimal, or hexadecimal after 0x.
bool parse_number(const char *text, struct optional *number);
// 0xPC, SYMBOL or SYMBOL+OFFSET. The symbol goes in the arena.
failure *parse_where(const char *word, struct arena *arena, struct where *where);

#endif
