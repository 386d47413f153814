// Numbers that may be unknown, and are null then.
#ifndef JSON_OPTIONAL_H
#define JSON_OPTIONAL_H

#include "dwarf/die.h"
#include "json/document.h"

static inline json *json_optional(struct optional number)
{
    return number.present ? json_count(number.value) : NULL;
}

// As text, which keeps all 64 bits on its way through any tool.
static inline json *json_decimal(struct optional number)
{
    char text[sizeof "18446744073709551615"];
    snprintf(text, sizeof text, "%" PRIu64, number.value);
    return number.present ? json_text(text) : NULL;
}

#endif
