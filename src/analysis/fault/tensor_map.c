#include "analysis/fault/tensor_map.h"

enum { AT_FORMAT = 8, AT_STRIDES = 12, AT_UPPER_STRIDES = 28, AT_SHAPE = 32, AT_STEPS = 52, AT_BOX = 55 };

bool tensor_map_decode(const uint8_t bytes[TENSOR_MAP_SIZE], struct tensor_map *map)
{
    static const struct {
        const char *name;
        unsigned size;
    } elements[16] = {{"uint8", 1},    {"uint16", 2},   {"uint32", 4},  {"int32", 4},   {"uint64", 8},
                      {"int64", 8},    {"float16", 2},  {"float32", 4}, {"float32", 4}, {"float64", 8},
                      {"bfloat16", 2}, {"tfloat32", 4}, {"tfloat32", 4}};
    uint64_t format = load_unsigned(bytes + AT_FORMAT, 4), steps = load_unsigned(bytes + AT_STEPS, 2),
             upper_strides = load_unsigned(bytes + AT_UPPER_STRIDES, 2);
    *map = (struct tensor_map){load_unsigned(bytes, 8), (unsigned)(format >> 4 & 7) + 1,
                               elements[format >> 7 & 15].name, elements[format >> 7 & 15].size};
    if (map->rank > MOST_TENSOR_RANK)
        return false;
    map->is_plain = map->element && (format >> 11 & 3) == 0 && steps % (1U << 3 * map->rank) == 0;
    map->strides[0] = map->element_size;
    for (size_t i = 0; i < map->rank; i++) {
        map->shape[i] = load_unsigned(bytes + AT_SHAPE + 4 * i, 4) + 1;
        map->box[i] = bytes[AT_BOX + i] + 1U;
        if (i)
            map->strides[i] = (load_unsigned(bytes + AT_STRIDES + 4 * (i - 1), 4) |
                               (upper_strides >> 4 * (i - 1) & 15) << 32) *
                              16;
    }
    return true;
}

uint64_t tensor_span(const struct tensor_map *map)
{
    unsigned __int128 span = map->element_size;
    for (unsigned i = 0; i < map->rank; i++)
        span += (unsigned __int128)(map->shape[i] - 1) * map->strides[i];
    return map->is_plain && span <= UINT64_MAX ? (uint64_t)span : 0;
}

uint64_t tensor_box_size(const struct tensor_map *map)
{
    uint64_t size = map->is_plain ? map->element_size : 0;
    for (unsigned i = 0; i < map->rank; i++)
        size *= map->box[i];
    return size;
}
