// A growing string. Zero is empty. What there is no memory for is left out: see base/heap.h.
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/arena.h"
#include "base/cursor.h"

#include <stdarg.h>

struct text {
    char *bytes;
    size_t length, capacity;
};

void text_append(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *string);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprintf(struct text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
// 262,144
void text_add_count(struct text *text, uint64_t count);
// "1 thread", "1,024 threads"
void text_add_counted(struct text *text, uint64_t count, const char *noun);
// "20 bytes", "34.9 GiB"
void text_add_size(struct text *text, uint64_t bytes);
// Members of a bit set as "0-3, 7".
void text_add_ranges(struct text *text, uint64_t members);
// Quoted, if a shell would take it for anything but one word.
void text_add_shell_word(struct text *text, const char *word);
// Borrowed until the text changes.
const char *text_string(const struct text *text);
void text_truncate(struct text *text, size_t length);
// Moves the string into the arena and frees the text. Never NULL.
const char *text_finish(struct text *text, struct arena *arena);
void text_free(struct text *text);

static inline struct span text_span(const struct text *text)
{
    return (struct span){(const uint8_t *)text_string(text), text->length};
}

#endif
