// .nv_debug_info_reg_sass: where each PTX register lives, over which instructions.
#ifndef CUBIN_REGISTER_MAP_H
#define CUBIN_REGISTER_MAP_H

#include "cubin/image.h"
#include "cubin/storage.h"

enum { MOST_PIECES = 8 };

struct live_range {
    uint64_t name; // the PTX name's characters, first one highest, as DWARF operands hold it
    uint32_t piece, storage;
    uint32_t first, last; // offsets in the function; both are included
};

struct register_map;

// NULL when memory runs out.
struct register_map *register_map_open(struct span section, const char *label, struct damage *damage);
// Accepts NULL.
void register_map_close(struct register_map *map);
// All the ranges of one PTX register in one function. Returns how many.
size_t register_map_find(struct register_map *map, const char *function, uint64_t name,
                         const struct live_range **ranges);

#endif
