// Operations on numbers of one resolved type. Integers are extended to 128 bits; floats are their own bits.
#ifndef EXPR_ARITHMETIC_H
#define EXPR_ARITHMETIC_H

#include "expr/tree.h"

typedef unsigned __int128 number_bits;

number_bits number_convert(const struct type *from, const struct type *to, number_bits bits);
number_bits number_apply_unary(enum node_kind kind, const struct type *type, number_bits bits);
// False for an integer division by zero.
bool number_apply(enum node_kind kind, const struct type *type, number_bits left, number_bits right,
                  number_bits *result);

#endif
