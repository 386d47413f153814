// Numbers, characters and enumerators in gdb's notation.
#ifndef EVAL_SCALARS_H
#define EVAL_SCALARS_H

#include "dwarf/types.h"

struct float_format {
    const char *name; // of its C++ type
    unsigned size, exponent_bits, mantissa_bits;
    enum { SPECIALS_IEEE, SPECIALS_NAN_ONLY, SPECIALS_NONE } specials;
};

// By the name of its type: "float", "__half". NULL for any other.
const struct float_format *float_format_named(const char *name);
// NULL unless the resolved type holds one floating-point number.
const struct float_format *float_format_of(const struct type *type);
// These take resolved types. An integer may be a bool, a character or an enum.
bool type_is_integer(const struct type *type);
// An integer, a pointer or a float.
bool type_is_scalar(const struct type *type);
long double number_value(const struct type *type, unsigned __int128 bits);
double float_value(const struct float_format *format, uint64_t bits);
// With that many digits, or as many more as keep a number below a billion whole.
void add_real(struct text *text, long double value, int digits);
void add_float(struct text *text, const struct float_format *format, uint64_t bits);
// `bits` is already extended to 128 bits.
void add_integer(struct text *text, unsigned __int128 bits, bool is_signed);
// As it is written between the given quotes.
void add_escaped(struct text *text, uint8_t character, char quote);
// Under one of gdb's format letters, which take the bits as they are, whatever the resolved type.
void add_formatted(struct text *text, const struct type *type, unsigned __int128 bits, char letter);
// An enum is if it has a negative enumerator, which is all that nvcc says of its sign.
bool type_is_signed(const struct type *type);
void add_enum(struct text *text, const struct type *type, uint64_t bits);

#endif
