#include "eval/scalars.h"

#include <float.h>
#include <math.h>

static const struct float_format formats[] = {
    {"float", 4, 8, 23, SPECIALS_IEEE},        {"double", 8, 11, 52, SPECIALS_IEEE},
    {"__half", 2, 5, 10, SPECIALS_IEEE},       {"__nv_bfloat16", 2, 8, 7, SPECIALS_IEEE},
    {"__nv_fp8_e5m2", 1, 5, 2, SPECIALS_IEEE}, {"__nv_fp8_e4m3", 1, 4, 3, SPECIALS_NAN_ONLY},
    {"__nv_fp6_e3m2", 1, 3, 2, SPECIALS_NONE}, {"__nv_fp6_e2m3", 1, 2, 3, SPECIALS_NONE},
    {"__nv_fp4_e2m1", 1, 2, 1, SPECIALS_NONE},
};

const struct float_format *float_format_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (same_text(formats[i].name, name))
            return &formats[i];
    return NULL;
}

const struct float_format *float_format_of(const struct type *type)
{
    const struct float_format *format = NULL;
    if (type->kind == TYPE_STRUCT)
        format = float_format_named(type->name);
    else if (type->kind == TYPE_FLOAT && type->size == 2)
        format = float_format_named(same_text(type->name, "__bf16") ? "__nv_bfloat16" : "__half");
    else if (type->kind == TYPE_FLOAT)
        format = float_format_named(type->size == sizeof(float) ? "float" : "double");
    return format && format->size == type->size ? format : NULL;
}

double float_value(const struct float_format *format, uint64_t bits)
{
    int precision = (int)format->mantissa_bits, top = (1 << format->exponent_bits) - 1;
    uint64_t unit = UINT64_C(1) << precision, mantissa = bits & (unit - 1);
    int exponent = (int)(bits >> precision & (unsigned)top);
    double size;
    if (exponent == top && format->specials == SPECIALS_IEEE)
        size = mantissa ? NAN : INFINITY;
    else if (exponent == top && format->specials == SPECIALS_NAN_ONLY && mantissa == unit - 1)
        size = NAN;
    else
        size = ldexp((double)(exponent ? unit + mantissa : mantissa), MAX(exponent, 1) - top / 2 - precision);
    return bits >> (format->exponent_bits + format->mantissa_bits) & 1 ? -size : size;
}

bool type_is_integer(const struct type *type)
{
    return (type->kind == TYPE_BOOL || type->kind == TYPE_INTEGER || type->kind == TYPE_CHARACTER ||
            type->kind == TYPE_ENUM) &&
           type->size && type->size <= sizeof(__int128);
}

bool type_is_scalar(const struct type *type)
{
    return type_is_integer(type) || type->kind == TYPE_POINTER || float_format_of(type);
}

long double number_value(const struct type *type, unsigned __int128 bits)
{
    const struct float_format *format = float_format_of(type);
    if (format)
        return float_value(format, (uint64_t)bits);
    return type_is_signed(type) ? (long double)(__int128)bits : (long double)bits;
}

void add_real(struct text *text, long double value, int digits)
{
    enum { MOST_WHOLE_DIGITS = 9 };
    int whole_digits = isfinite(value) && fabsl(value) >= 1 ? (int)log10l(fabsl(value) + 0.5L) + 1 : 0;
    text_printf(text, "%.*Lg", whole_digits <= MOST_WHOLE_DIGITS ? MAX(digits, whole_digits) : digits, value);
}

void add_float(struct text *text, const struct float_format *format, uint64_t bits)
{
    double value = float_value(format, bits);
    if (isnan(value))
        text_printf(text, "%snan(0x%" PRIx64 ")", signbit(value) ? "-" : "",
                    bits & ((UINT64_C(1) << format->mantissa_bits) - 1));
    else if (format->size == 1) // so coarse that a rounded value would look like another number
        add_real(text, value, DBL_DECIMAL_DIG);
    else // with enough digits to tell it from its neighbours
        add_real(text, value, 2 + ((int)format->mantissa_bits + 1) * 30103 / 100000);
}

void add_integer(struct text *text, unsigned __int128 bits, bool is_signed)
{
    const uint64_t chunk = UINT64_C(1000000000000000000);
    if (is_signed && bits >> 127) {
        text_add(text, "-");
        bits = -bits;
    }
    if (bits >= chunk)
        add_integer(text, bits / chunk, false);
    text_printf(text, "%0*" PRIu64, bits >= chunk ? 18 : 1, (uint64_t)(bits % chunk));
}

void add_escaped(struct text *text, uint8_t character, char quote)
{
    if (character >= '\a' && character <= '\r')
        text_printf(text, "\\%c", "abtnvfr"[character - '\a']);
    else if (character == '\\' || character == (uint8_t)quote)
        text_printf(text, "\\%c", character);
    else if (character < ' ' || character > '~')
        text_printf(text, "\\%03o", character);
    else
        text_append(text, (const char *)&character, 1);
}

static void add_digits(struct text *text, unsigned __int128 bits, unsigned digit_bits, uint64_t fewest)
{
    if (bits >> digit_bits || fewest > 1)
        add_digits(text, bits >> digit_bits, digit_bits, fewest - (fewest > 0));
    text_append(text, &"0123456789abcdef"[bits & ((1U << digit_bits) - 1)], 1);
}

void add_formatted(struct text *text, const struct type *type, unsigned __int128 bits, char letter)
{
    const struct float_format *format = float_format_of(type);
    unsigned unused = 128 - 8 * (unsigned)MAX(MIN(type->size, sizeof bits), 1);
    bits = bits << unused >> unused;
    if (letter == 'f' && !format && type->size <= sizeof(double))
        format = float_format_of(&(struct type){.kind = TYPE_FLOAT, .size = type->size});
    if (letter == 'f' && format) {
        add_float(text, format, (uint64_t)bits);
    } else if (letter == 'c') {
        text_printf(text, "%d '", type_is_signed(type) ? (int8_t)bits : (uint8_t)bits);
        add_escaped(text, (uint8_t)bits, '\'');
        text_add(text, "'");
    } else if (letter == 'd' || (letter == 'f' && type_is_signed(type))) {
        add_integer(text, (unsigned __int128)((__int128)(bits << unused) >> unused), true);
    } else if (letter == 'u' || letter == 'f') {
        add_integer(text, bits, false);
    } else {
        text_add(text, letter == 't' ? "" : letter != 'o' ? "0x" : bits ? "0" : "");
        add_digits(text, bits, letter == 't' ? 1 : letter == 'o' ? 3 : 4, letter == 'z' ? 2 * type->size : 1);
    }
}

bool type_is_signed(const struct type *type)
{
    if (type->kind != TYPE_ENUM)
        return type->is_signed;
    const struct member *members;
    size_t count = type_members(type, &members);
    for (size_t i = 0; i < count; i++)
        if ((int64_t)members[i].offset < 0)
            return true;
    return false;
}

static void add_flags(struct text *text, const struct member *members, size_t count, uint64_t bits)
{
    const char *separator = "(";
    for (size_t i = 0; i < count; i++)
        if (members[i].offset & bits) {
            text_printf(text, "%s%s", separator, members[i].name);
            bits &= ~members[i].offset;
            separator = " | ";
        }
    if (bits)
        text_printf(text, "%sunknown: 0x%" PRIx64, separator, bits);
    text_add(text, ")");
}

void add_enum(struct text *text, const struct type *type, uint64_t bits)
{
    const struct member *members;
    size_t count = type_members(type, &members);
    bool are_flags = true;
    for (size_t i = 0; i < count; i++) {
        if (members[i].offset == bits && members[i].name) {
            text_add(text, members[i].name);
            return;
        }
        are_flags &= members[i].name && (int64_t)members[i].offset >= 0 &&
                     __builtin_popcountll(members[i].offset) <= 1;
    }
    if (are_flags && bits)
        add_flags(text, members, count, bits);
    else
        text_printf(text, type_is_signed(type) ? "%" PRId64 : "%" PRIu64, bits);
}
