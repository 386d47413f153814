// The 128 bytes that describe a tensor to TMA. format/sass.md has the layout, and the evidence for it.
#ifndef ANALYSIS_FAULT_TENSOR_MAP_H
#define ANALYSIS_FAULT_TENSOR_MAP_H

#include "sass/instruction.h"

enum { TENSOR_MAP_SIZE = 128 };

// Dimensions count from the innermost.
struct tensor_map {
    uint64_t address;
    unsigned rank;
    const char *element;   // "float16"; NULL for a type that we do not know
    unsigned element_size; // 0 likewise
    uint64_t shape[MOST_TENSOR_RANK], strides[MOST_TENSOR_RANK]; // strides are in bytes
    uint64_t box[MOST_TENSOR_RANK];                              // what one tiled copy moves
    bool is_plain; // no interleaving and no element strides, so the box is a block of the tensor
};

// False when the rank is none that a tensor can have.
bool tensor_map_decode(const uint8_t bytes[TENSOR_MAP_SIZE], struct tensor_map *map);
// From its first byte to its last, and of one box. 0 when unknown.
uint64_t tensor_span(const struct tensor_map *map);
uint64_t tensor_box_size(const struct tensor_map *map);

#endif
