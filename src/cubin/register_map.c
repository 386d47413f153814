#include "cubin/register_map.h"

#include "base/map.h"

enum { RECORD_TAIL = 3 * sizeof(uint32_t) };

struct mapped_function {
    size_t offset, record_count;
    struct live_range *ranges; // by name, once they are decoded
    size_t range_count;
};

struct register_map {
    struct cursor unread; // the section is large, so it is indexed only as far as needed
    const char *label;
    struct damage *damage;
    struct map functions;
    struct arena arena;
};

struct register_map *register_map_open(struct span section, const char *label, struct damage *damage)
{
    struct register_map *map = heap_alloc(1, sizeof *map);
    if (map)
        *map = (struct register_map){.unread = cursor_at(section, 0), .label = label, .damage = damage};
    return map;
}

void register_map_close(struct register_map *map)
{
    if (!map)
        return;
    map_free(&map->functions, NULL);
    arena_free(&map->arena);
    free(map);
}

static void index_next_function(struct register_map *map)
{
    struct cursor *cursor = &map->unread;
    const char *name = cursor_string(cursor);
    struct mapped_function found = {.record_count = cursor_u32(cursor)};
    found.offset = cursor->at;
    for (size_t i = 0; i < found.record_count && !cursor->overrun; i++) {
        cursor_take(cursor, sizeof(uint32_t));
        while (cursor_u8(cursor))
            continue;
        cursor_take(cursor, RECORD_TAIL);
    }
    if (cursor->overrun) {
        damage_note(map->damage, "%s: .nv_debug_info_reg_sass: a function's records are cut", map->label);
        return;
    }
    if (map_get(&map->functions, name, strlen(name)))
        return;
    struct mapped_function *function = map_put_new(&map->functions, name, strlen(name), sizeof found);
    if (function)
        *function = found;
}

static void decode_ranges(struct register_map *map, struct mapped_function *function)
{
    function->ranges = ARENA_NEW(&map->arena, struct live_range, function->record_count);
    struct cursor cursor = cursor_at(map->unread.span, function->offset);
    for (size_t i = 0; function->ranges && i < function->record_count; i++) {
        struct live_range range = {.piece = cursor_u32(&cursor)};
        const char *name = cursor_string(&cursor);
        for (const char *letter = name; *letter; letter++)
            range.name = range.name << 8 | (uint8_t)*letter;
        range.storage = cursor_u32(&cursor);
        range.first = cursor_u32(&cursor);
        range.last = cursor_u32(&cursor);
        // No operand can hold a longer name.
        if (strlen(name) <= sizeof range.name)
            function->ranges[function->range_count++] = range;
    }
    array_sort(function->ranges, function->range_count, sizeof *function->ranges, compare_leading_u64);
}

size_t register_map_find(struct register_map *map, const char *function, uint64_t name,
                         const struct live_range **ranges)
{
    struct mapped_function *found;
    while (!(found = map_get(&map->functions, function, strlen(function))) && cursor_left(&map->unread))
        index_next_function(map);
    if (found && !found->ranges)
        decode_ranges(map, found);
    *ranges = NULL;
    if (!found || !found->ranges || name == 0)
        return 0;
    size_t first = array_rank(found->ranges, found->range_count, sizeof *found->ranges, 0, name - 1);
    *ranges = found->ranges + first;
    return array_rank(found->ranges, found->range_count, sizeof *found->ranges, 0, name) - first;
}
