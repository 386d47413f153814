// What a kernel's code does with the bytes of its arguments.
#ifndef SASS_USES_H
#define SASS_USES_H

#include "sass/graph.h"

enum field_kind {
    FIELD_INTEGER,
    FIELD_POINTER, // or a 64-bit number of bytes that is added to one
    FIELD_FLOAT,
    FIELD_BITS, // read, but only moved, stored or given to an instruction whose sources we do not decode
};

struct field {
    uint32_t offset, size;
    enum field_kind kind;
    unsigned element_size; // of a pointer: how much is accessed at a time through it, or 0
    unsigned reach;        // and the largest immediate offset, plus the size, of those accesses
    bool is_factor;        // an integer that is multiplied or shifted on its way to an address
};

// By offset. The caller frees the items.
struct fields {
    struct field *items;
    size_t count;
};

// The parts of `size` bytes from c[bank][start] that the code reads at a fixed offset. Their offsets count
// from `start`, which is a multiple of 8. It looks at the first MOST_SEARCHED instructions.
struct fields fields_used(struct graph *graph, unsigned bank, uint32_t start, uint32_t size);

#endif
