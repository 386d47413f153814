// Formulas and their inputs, as C would write them.
#ifndef WORDS_FORMULA_H
#define WORDS_FORMULA_H

#include "analysis/derive/formula.h"
#include "base/text.h"

// "table.cells + 4 * (id * 32 + threadIdx.x)"
void add_formula(struct text *text, const struct formula *formula);
// "-1", or in hex for a pointer. The number must have a value.
void add_input_value(struct text *text, const struct input *input);
// "id = 7, loaded from ids[1] at embed.cu:25"
void add_input(struct text *text, const struct input *input);
// Whether that says more than its name and value.
bool input_has_history(const struct input *input);
const char *input_kind_name(enum input_kind kind);
// NULL unless the formula is one input and no more.
const struct input *formula_input(const struct formula *formula);
// " at lookup.py:7", outside inlined library code if it can be. Only for one with a place.
void add_input_place(struct text *text, const struct input *input);

#endif
