#include "cli/typed.h"

#include <ctype.h>
#include <errno.h>

// Decimal, or hexadecimal after 0x. Gives NULL for anything else, or else the text after it.
static const char *read_number(const char *text, uint64_t *number)
{
    text = skip_spaces(text);
    char *end;
    errno = 0;
    *number = strtoull(text, &end, text[0] == '0' && tolower((unsigned char)text[1]) == 'x' ? 16 : 10);
    return isdigit((unsigned char)*text) && !errno ? skip_spaces(end) : NULL;
}

bool parse_number(const char *text, struct optional *number)
{
    const char *rest = read_number(text, &number->value);
    return number->present = rest && !*rest;
}

bool parse_xyz(const char *text, uint32_t index[3])
{
    text = skip_spaces(text);
    bool enclosed = *text == '(';
    text += enclosed;
    index[1] = index[2] = 0;
    for (int axis = 0; axis == 0 || (axis < 3 && *text == ','); axis++) {
        uint64_t number;
        if (!(text = read_number(text + (axis > 0), &number)) || number > UINT32_MAX)
            return false;
        index[axis] = (uint32_t)number;
    }
    return (!enclosed || *text == ')') && !*skip_spaces(text + enclosed);
}

bool parse_duration(const char *text, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"seconds", 1},  {"secs", 1},   {"minutes", 60}, {"mins", 60},
                 {"hours", 3600}, {"hrs", 3600}, {"days", 86400}};
    *seconds = 0;
    for (text = skip_spaces(text); *text;) {
        char *end;
        double number = strtod(text, &end);
        if (end == text || (size_t)(end - text) != strspn(text, "0123456789."))
            return false;
        text = skip_spaces(end);
        size_t length = strcspn(text, "0123456789. \t\r\n"), unit = 0;
        while (unit < COUNT_OF(units) && strncasecmp(text, units[unit].name, length) != 0)
            unit++;
        // In "1h30", nothing says what 30 is.
        if (unit == COUNT_OF(units) || (length == 0 && (*seconds > 0 || *text)))
            return false;
        *seconds += number * units[unit].seconds;
        text = skip_spaces(text + length);
    }
    return *seconds > 0;
}

bool parse_size(const char *text, uint64_t *bytes)
{
    static const char units[] = "kmgt";
    char *end;
    text = skip_spaces(text);
    double size = strtod(text, &end);
    if (end == text || (size_t)(end - text) != strspn(text, "0123456789."))
        return false;
    text = skip_spaces(end);
    const char *unit = *text ? strchr(units, tolower((unsigned char)*text)) : NULL;
    if (unit) {
        size *= (double)(UINT64_C(1024) << 10 * (unit - units));
        text += 1 + (tolower((unsigned char)text[1]) == 'i');
    }
    text += tolower((unsigned char)*text) == 'b';
    *bytes = size < 0x1p63 ? (uint64_t)size : 0;
    return *bytes && !*skip_spaces(text);
}

bool parse_choice(const char *text, const char *choices, int *choice)
{
    text = skip_spaces(text);
    for (*choice = 1; *choices; ++*choice) {
        size_t length = strcspn(choices, "|");
        if (strncasecmp(text, choices, length) == 0 && !*skip_spaces(text + length))
            return true;
        choices += length + (choices[length] != 0);
    }
    return false;
}

failure *parse_where(const char *word, struct arena *arena, struct where *where)
{
    struct optional number = {0};
    const char *start = skip_spaces(word), *plus = strrchr(start, '+');
    *where = (struct where){0};
    if (isdigit((unsigned char)*start) || !*start) {
        if (strncasecmp(start, "0x", 2) != 0 || !parse_number(start, &number))
            return fail(CUDBGCORE_INVALID, "'%s' is neither 0xPC nor SYMBOL+0xOFFSET", word);
        where->offset = number.value;
        return NULL;
    }
    // A plus sign can also be part of an operator's name.
    bool has_offset = plus && isdigit((unsigned char)*skip_spaces(plus + 1));
    if (has_offset && (plus == start || !parse_number(plus + 1, &number)))
        return fail(CUDBGCORE_INVALID, "'%s' is not SYMBOL+0xOFFSET", word);
    size_t length = has_offset ? (size_t)(plus - start) : strlen(start);
    while (isspace((unsigned char)start[length - 1]))
        length--;
    *where = (struct where){arena_string(arena, start, length), number.value};
    return where->symbol ? NULL : fail_memory();
}
