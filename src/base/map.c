#include "base/map.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, result) ((result) = (unsigned)XXH3_64bits(key, length))
#include <uthash.h>

struct map_entry {
    UT_hash_handle hh;
    void *value;
    char key[];
};

void *map_get(const struct map *map, const void *key, size_t key_size)
{
    struct map_entry *entry;
    HASH_FIND(hh, map->entries, key, key_size, entry);
    return entry ? entry->value : NULL;
}

bool map_put(struct map *map, const void *key, size_t key_size, void *value)
{
    struct map_entry *entry = arena_alloc(&map->arena, 1, sizeof *entry + key_size);
    if (!entry)
        return false;
    entry->value = value;
    memcpy(entry->key, key, key_size);
    HASH_ADD_KEYPTR(hh, map->entries, entry->key, key_size, entry);
    return heap_checked(entry->hh.tbl) != NULL;
}

void *map_put_new(struct map *map, const void *key, size_t key_size, size_t value_size)
{
    void *value = arena_alloc(&map->arena, 1, value_size);
    return value && map_put(map, key, key_size, value) ? value : NULL;
}

void map_free(struct map *map, void (*release)(void *value))
{
    for (struct map_entry *entry = map->entries; release && entry; entry = entry->hh.next)
        release(entry->value);
    HASH_CLEAR(hh, map->entries);
    arena_free(&map->arena);
}
