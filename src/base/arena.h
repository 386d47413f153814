// Memory that is freed all at once. Zero is an empty arena. Functions give NULL when memory runs out.
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/heap.h"

struct arena {
    struct arena_chunk *chunks;
};

// Zeroed.
void *arena_alloc(struct arena *arena, size_t count, size_t item_size);
void *arena_copy(struct arena *arena, const void *items, size_t count, size_t item_size);
// Adds the terminator.
char *arena_string(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
// Moves all that `other` holds, and leaves it empty.
void arena_adopt(struct arena *arena, struct arena *other);
void arena_free(struct arena *arena);

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

#endif
