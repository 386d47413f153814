// Where a bad address, or the numbers of a failed assert, came from.
#ifndef WORDS_ORIGIN_H
#define WORDS_ORIGIN_H

#include "analysis/fault/assertion.h"
#include "words/formula.h"

// Is given each line, and frees it.
typedef void line_taker(void *context, struct text *line);

// The lines below the formula: the suspect, an overflow, the valid indices, and the other inputs.
void origin_notes(const struct origin *origin, line_taker *take, void *context);
void add_overflow(struct text *text, const struct overflow *overflow);
void add_exact(struct text *text, __int128 value);
void add_validity(struct text *text, const struct validity *valid);
// NULL for LOOK_PLAIN.
const char *look_name(enum look look);

// "1000 < 768 is false"
void add_requirement(struct text *text, const struct requirement *requirement);
void requirement_notes(const struct requirement *requirement, line_taker *take, void *context);
const char *requirement_sign(const struct requirement *requirement);

#endif
