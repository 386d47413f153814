#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>

#ifdef __SANITIZE_ADDRESS__
// A chunk for each allocation lets the sanitizer see overruns.
enum { FIRST_CHUNK = 0, LARGEST_CHUNK = 0 };
#else
enum { FIRST_CHUNK = 1024, LARGEST_CHUNK = 1 << 20 };
#endif

struct arena_chunk {
    struct arena_chunk *next;
    size_t used, size;
    _Alignas(max_align_t) char bytes[];
};

void *arena_alloc(struct arena *arena, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2) {
        heap_note(true);
        return NULL;
    }
    struct arena_chunk *chunk = arena->chunks;
    size_t start = chunk ? roundup(chunk->used, _Alignof(max_align_t)) : 0;
    if (!chunk || !range_fits(start, size, chunk->size)) {
        size_t usual = chunk ? MIN(2 * chunk->size, (size_t)LARGEST_CHUNK) : FIRST_CHUNK;
        // Pages are touched only as they are handed out. A large item has fresh ones, which are zeros.
        bool is_large = size > usual;
        chunk = is_large ? heap_alloc(1, sizeof *chunk + size) : heap_bytes(sizeof *chunk + usual);
        if (!chunk)
            return NULL;
        *chunk = (struct arena_chunk){arena->chunks, size, MAX(size, usual)};
        arena->chunks = chunk;
        return is_large ? chunk->bytes : memset(chunk->bytes, 0, size);
    }
    chunk->used = start + size;
    return memset(chunk->bytes + start, 0, size);
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t item_size)
{
    void *copy = arena_alloc(arena, count, item_size);
    return copy && count ? memcpy(copy, items, count * item_size) : copy;
}

char *arena_string(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1, 1);
    return copy && length ? memcpy(copy, text, length) : copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        heap_note(true);
        return NULL;
    }
    char *copy = arena_string(arena, text, (size_t)length);
    free(text);
    return copy;
}

void arena_adopt(struct arena *arena, struct arena *other)
{
    struct arena_chunk **end = &arena->chunks;
    while (*end)
        end = &(*end)->next;
    *end = other->chunks;
    other->chunks = NULL;
}

void arena_free(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
}
