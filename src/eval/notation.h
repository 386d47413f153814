// Values as text, in gdb's notation.
#ifndef EVAL_NOTATION_H
#define EVAL_NOTATION_H

#include "eval/value.h"

#define FORMAT_LETTERS "xzotducafs"

// Parts that are missing are marked where they stand. The result is KNOWN unless all of it is missing; then
// nothing is added, except that a reference still gives its address. `place` helps to name what pointers
// point at. `format` is 0, or one of FORMAT_LETTERS.
enum availability value_format(struct program *program, const struct machine *machine,
                               const struct place *place, const struct value *value, char format,
                               struct text *text);
// The whole value, where the above would cut it: a line such as "[250].x = 7" for each number in it. False if
// there are too many.
bool value_list(struct program *program, const struct machine *machine, const struct place *place,
                const struct value *value, char format, struct text *text);
// "optimized out"
const char *availability_words(enum availability state);

#endif
