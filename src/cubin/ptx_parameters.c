#include "cubin/ptx_parameters.h"

#include <ctype.h>

// The section ends each line with a NUL.
static bool is_blank(uint8_t byte)
{
    return byte <= ' ';
}

static bool is_in_word(uint8_t byte)
{
    return byte < 0x80 && (isalnum(byte) || byte == '_' || byte == '$' || byte == '%');
}

// A word, with its dot if it has one, or else one character. Empty at the end.
static struct span next_token(struct cursor *cursor)
{
    const uint8_t *bytes = cursor->span.bytes;
    while (cursor_left(cursor) && is_blank(bytes[cursor->at]))
        cursor->at++;
    size_t length = cursor_left(cursor) != 0;
    if (length && (bytes[cursor->at] == '.' || is_in_word(bytes[cursor->at])))
        while (length < cursor_left(cursor) && is_in_word(bytes[cursor->at + length]))
            length++;
    return cursor_take(cursor, length);
}

static bool token_is(struct span token, const char *word)
{
    return token.size && token.size == strlen(word) && memcmp(token.bytes, word, token.size) == 0;
}

// Leaves the cursor after the opening parenthesis.
static bool find_entry(struct cursor *cursor, const char *kernel)
{
    static const char keyword[] = ".entry";
    for (const uint8_t *found;
         cursor_left(cursor) &&
         (found = memmem(cursor->span.bytes + cursor->at, cursor_left(cursor), keyword, strlen(keyword)));) {
        cursor->at = (size_t)(found - cursor->span.bytes) + strlen(keyword);
        if (token_is(next_token(cursor), kernel))
            return token_is(next_token(cursor), "(");
    }
    return false;
}

// "kernel_param_3", "param3"
static bool is_made_up(struct span name)
{
    size_t end = name.size;
    while (end && (isdigit(name.bytes[end - 1]) || name.bytes[end - 1] == '_'))
        end--;
    return end < name.size && end >= strlen("param") &&
           token_is((struct span){name.bytes + end - strlen("param"), strlen("param")}, "param");
}

const struct ptx_parameter *ptx_parameters(struct arena *arena, const struct image *image,
                                           const struct symbol *kernel, size_t count)
{
    enum { LONGEST_NAME = 200 };
    struct cursor cursor = cursor_at(image_data(image, ".nv_debug_ptx_txt"), 0);
    struct ptx_parameter *list =
        count && find_entry(&cursor, kernel->name) ? ARENA_NEW(arena, struct ptx_parameter, count) : NULL;
    size_t number = 0;
    for (struct span token; list && number < count && (token = next_token(&cursor)).size;) {
        struct ptx_parameter *parameter = &list[number];
        if (token_is(token, ")"))
            return number + 1 == count ? list : NULL;
        number += token_is(token, ",");
        parameter->is_pointer |= token_is(token, ".ptr");
        parameter->is_float |= token_is(token, ".f32") || token_is(token, ".f64");
        if (is_in_word(*token.bytes) && !isdigit(*token.bytes) && !parameter->name && !is_made_up(token))
            parameter->name =
                arena_printf(arena, "%.*s", (int)MIN(token.size, (size_t)LONGEST_NAME), token.bytes);
    }
    return NULL;
}
