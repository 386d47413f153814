// A hash map from byte strings to pointers. Zero is an empty map.
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/arena.h"

struct map {
    struct map_entry *entries;
    struct arena arena;
};

// NULL when absent.
void *map_get(const struct map *map, const void *key, size_t key_size);
// Copies the key, which must be absent. False when memory runs out.
bool map_put(struct map *map, const void *key, size_t key_size, void *value);
// A zeroed value that the map owns, stored under an absent key. NULL when memory runs out.
void *map_put_new(struct map *map, const void *key, size_t key_size, size_t value_size);
// Calls `release`, unless it is NULL, on each value.
void map_free(struct map *map, void (*release)(void *value));

#endif
