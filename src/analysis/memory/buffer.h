// A stretch of memory, read as elements of one type.
#ifndef ANALYSIS_MEMORY_BUFFER_H
#define ANALYSIS_MEMORY_BUFFER_H

#include "analysis/memory/statistics.h"
#include "expr/expression.h"

struct buffer {
    struct core *core;
    const struct lane *lane; // may be NULL
    struct address address;
    const struct type *type; // resolved, and one number; NULL for bytes
    uint64_t count;
    // Of an array that has a shape: its elements are numbered in C's order, wherever they lie. One that is
    // made of several numbers gives it one more dimension. Its layout is NULL.
    struct array array;
    bool is_array, is_complex;
    bool is_uncertain; // of its address
};

// What the user said. Zeros leave each to the expression.
struct buffer_choices {
    const char *type;
    struct optional space, count;
    bool as_bytes;
};

// Elements with one state.
struct stretch {
    uint64_t first, count;
    enum availability state;
    const uint8_t *bytes; // NULL unless they are KNOWN; valid during the visit
};

// Returns whether to go on.
typedef bool stretch_visitor(void *context, const struct buffer *buffer, const struct stretch *stretch);

// `where` is an address, a pointer, an array or any other object in memory.
failure *buffer_locate(const char *where, const struct viewpoint *viewpoint, const struct lane *lane,
                       struct buffer_choices choices, struct buffer *buffer);
// In order. A gap comes whole, and known elements in parts.
void buffer_visit(const struct buffer *buffer, stretch_visitor *visit, void *context);
// Returns how many elements are missing.
uint64_t buffer_summarise(const struct buffer *buffer, struct statistics *statistics);
// "f32", "bf16", "uint8_t", "float". NULL unless it is one number.
const struct type *element_type_named(const char *name);
// Extended to 128 bits.
unsigned __int128 element_bits(const struct buffer *buffer, const uint8_t *bytes, uint64_t index);

static inline uint64_t element_size(const struct buffer *buffer)
{
    return buffer->type ? buffer->type->size : 1;
}

static inline uint64_t element_address(const struct buffer *buffer, uint64_t index)
{
    int64_t indices[MOST_RANK];
    if (!buffer->is_array)
        return buffer->address.offset + index * element_size(buffer);
    array_unravel(&buffer->array, (int64_t)index, indices);
    return array_address(&buffer->array, indices);
}

// NULL unless the buffer is all of an array.
static inline const struct array *buffer_shape(const struct buffer *buffer)
{
    return buffer->is_array && buffer->count == array_count(&buffer->array) ? &buffer->array : NULL;
}

#endif
