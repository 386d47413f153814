#include "expr/arithmetic.h"

#include "eval/scalars.h"

#include <math.h>

// A long double holds every double and every 64-bit integer, so a result is rounded only once.
static number_bits encode(const struct type *type, long double value)
{
    float narrow = (float)value;
    double wide = (double)value;
    return type->size == sizeof narrow ? load_unsigned(&narrow, sizeof narrow)
                                       : load_unsigned(&wide, sizeof wide);
}

// As the GPU converts.
static number_bits saturate(const struct type *type, long double value)
{
    int magnitude_bits = 8 * (int)type->size - type_is_signed(type);
    number_bits largest = ~(number_bits)0 >> (128 - magnitude_bits);
    if (isnan(value) || (value < 0 && !type_is_signed(type)))
        return 0;
    if (fabsl(value) >= ldexpl(1, magnitude_bits))
        return value < 0 ? ~largest : largest;
    return value < 0 ? -(number_bits)-value : (number_bits)value;
}

number_bits number_convert(const struct type *from, const struct type *to, number_bits bits)
{
    bool is_float = float_format_of(from) != NULL;
    if (to->kind == TYPE_BOOL)
        return is_float ? number_value(from, bits) != 0 : bits != 0;
    if (float_format_of(to))
        return is_float && float_format_of(from) == float_format_of(to)
                   ? bits
                   : encode(to, number_value(from, bits));
    return is_float ? saturate(to, number_value(from, bits)) : bits;
}

number_bits number_apply_unary(enum node_kind kind, const struct type *type, number_bits bits)
{
    if (kind == NODE_NEGATE)
        return float_format_of(type) ? bits ^ (number_bits)1 << (8 * type->size - 1) : -bits;
    long double value = number_value(type, bits);
    return kind == NODE_IS_NAN ? isnan(value) != 0 : isinf(value) != 0;
}

static bool holds(enum node_kind kind, bool is_less, bool is_equal, bool is_greater)
{
    switch (kind) {
    case NODE_EQUAL:
        return is_equal;
    case NODE_UNEQUAL:
        return !is_equal;
    case NODE_LESS:
        return is_less;
    case NODE_GREATER:
        return is_greater;
    case NODE_AT_MOST:
        return is_less || is_equal;
    default:
        return is_greater || is_equal;
    }
}

// A double has more than twice a float's digits, so rounding again to float gives what float arithmetic
// would.
static number_bits apply_to_floats(enum node_kind kind, const struct type *type, double left, double right)
{
    if (kind >= NODE_EQUAL)
        return holds(kind, (left < right), left == right, (left > right));
    double result = kind == NODE_ADD        ? left + right
                    : kind == NODE_SUBTRACT ? left - right
                    : kind == NODE_MULTIPLY ? left * right
                                            : left / right;
    return encode(type, result);
}

static number_bits divide(enum node_kind kind, bool is_signed, number_bits left, number_bits right)
{
    bool left_negative = is_signed && left >> 127, right_negative = is_signed && right >> 127;
    left = left_negative ? -left : left;
    right = right_negative ? -right : right;
    if (kind == NODE_REMAINDER)
        return left_negative ? -(left % right) : left % right;
    return left_negative != right_negative ? -(left / right) : left / right;
}

static number_bits apply_to_integers(enum node_kind kind, const struct type *type, number_bits left,
                                     number_bits right)
{
    number_bits sign = (number_bits)type_is_signed(type) << 127, fill = left & sign ? ~(number_bits)0 : 0;
    bool shifts_all_out = right >= (number_bits)8 * type->size;
    switch (kind) {
    case NODE_ADD:
        return left + right;
    case NODE_SUBTRACT:
        return left - right;
    case NODE_MULTIPLY:
        return left * right;
    case NODE_BIT_AND:
        return left & right;
    case NODE_BIT_OR:
        return left | right;
    case NODE_BIT_XOR:
        return left ^ right;
    case NODE_SHIFT_LEFT:
        return shifts_all_out ? 0 : left << (unsigned)right;
    case NODE_SHIFT_RIGHT:
        return shifts_all_out ? fill : (left ^ fill) >> (unsigned)right ^ fill;
    default:
        return holds(kind, (left ^ sign) < (right ^ sign), left == right, (left ^ sign) > (right ^ sign));
    }
}

bool number_apply(enum node_kind kind, const struct type *type, number_bits left, number_bits right,
                  number_bits *result)
{
    const struct float_format *format = float_format_of(type);
    if (format)
        *result = apply_to_floats(kind, type, float_value(format, (uint64_t)left),
                                  float_value(format, (uint64_t)right));
    else if (kind != NODE_DIVIDE && kind != NODE_REMAINDER)
        *result = apply_to_integers(kind, type, left, right);
    else if (right)
        *result = divide(kind, type_is_signed(type), left, right);
    else
        return false;
    return true;
}
