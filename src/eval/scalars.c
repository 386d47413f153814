#include "eval/scalars.h"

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

void add_float(struct text *text, const struct float_format *format, uint64_t bits)
{
    int precision = (int)format->mantissa_bits, top = (1 << format->exponent_bits) - 1;
    uint64_t unit = UINT64_C(1) << precision, mantissa = bits & (unit - 1);
    int exponent = (int)(bits >> precision & (unsigned)top);
    text_add(text, bits >> (format->exponent_bits + format->mantissa_bits) & 1 ? "-" : "");
    if (exponent == top && format->specials == SPECIALS_IEEE && mantissa == 0)
        text_add(text, "inf");
    else if (exponent == top && (format->specials == SPECIALS_IEEE ||
                                 (format->specials == SPECIALS_NAN_ONLY && mantissa == unit - 1)))
        text_printf(text, "nan(0x%" PRIx64 ")", mantissa);
    else // with enough digits to tell it from its neighbours
        text_printf(
            text, "%.*g", 2 + (precision + 1) * 30103 / 100000,
            ldexp((double)(exponent ? unit + mantissa : mantissa), MAX(exponent, 1) - top / 2 - precision));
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

bool enum_is_signed(const struct type *type)
{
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
        text_printf(text, enum_is_signed(type) ? "%" PRId64 : "%" PRIu64, bits);
}
