#include "base/text.h"

#include <stdio.h>

// Makes room for `more` bytes and the terminator.
static bool reserve(struct text *text, size_t more)
{
    if (more < text->capacity - text->length)
        return true;
    size_t capacity = 2 * (text->length + more) + 64;
    char *bytes = realloc(text->bytes, capacity);
    heap_note(!bytes);
    if (!bytes)
        return false;
    text->bytes = bytes;
    text->capacity = capacity;
    return true;
}

void text_append(struct text *text, const char *bytes, size_t length)
{
    if (!reserve(text, length))
        return;
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
    char small[256];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(small, sizeof small, format, again);
    va_end(again);
    if (length < 0)
        heap_note(true);
    else if ((size_t)length < sizeof small)
        text_append(text, small, (size_t)length);
    else if (reserve(text, (size_t)length))
        text->length += (size_t)vsnprintf(text->bytes + text->length, (size_t)length + 1, format, arguments);
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

void text_add_count(struct text *text, uint64_t count)
{
    if (count < 1000) {
        text_printf(text, "%" PRIu64, count);
        return;
    }
    text_add_count(text, count / 1000);
    text_printf(text, ",%03" PRIu64, count % 1000);
}

void text_add_counted(struct text *text, uint64_t count, const char *noun)
{
    text_add_count(text, count);
    text_printf(text, " %s%s", noun, count == 1 ? "" : "s");
}

void text_add_size(struct text *text, uint64_t bytes)
{
    if (bytes < 100000) {
        text_add_counted(text, bytes, "byte");
        return;
    }
    const char *unit = "KMGTPE";
    double scaled = (double)bytes / 1024;
    while (scaled >= 1024) {
        scaled /= 1024;
        unit++;
    }
    text_printf(text, "%.1f %ciB", scaled, *unit);
}

void text_add_ranges(struct text *text, uint64_t members)
{
    const char *separator = "";
    for (unsigned first = 0; first < 64; first++) {
        if (!(members >> first & 1))
            continue;
        unsigned last = first;
        while (last < 63 && members >> (last + 1) & 1)
            last++;
        text_printf(text, "%s%u", separator, first);
        if (last > first)
            text_printf(text, "-%u", last);
        separator = ", ";
        first = last;
    }
}

const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

void text_truncate(struct text *text, size_t length)
{
    if (length < text->length) {
        text->length = length;
        text->bytes[length] = '\0';
    }
}

const char *text_finish(struct text *text, struct arena *arena)
{
    const char *string = arena_string(arena, text_string(text), text->length);

    text_free(text);
    return string ? string : "";
}

void text_free(struct text *text)
{
    free(text->bytes);
    *text = (struct text){0};
}

void text_add_shell_word(struct text *text, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:@_";
    const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
    text_add(text, quote);
    for (; *word; word++)
        text_printf(text, *word == '\'' ? "'\\''" : "%c", *word);
    text_add(text, quote);
}
