// What a kernel's code does with the bytes of its arguments.
#ifndef SASS_USES_H
#define SASS_USES_H

#include "sass/graph.h"

enum field_kind { FIELD_INTEGER, FIELD_POINTER, FIELD_FLOAT };

struct field {
    uint32_t offset, size;
    enum field_kind kind;
    unsigned element_size; // of a pointer: how much is accessed at a time through it, or 0
    unsigned reach;        // and the largest immediate offset, plus the size, of those accesses
    bool is_factor;        // an integer that is multiplied on its way to an address
};

// By offset. The caller frees the items.
struct fields {
    struct field *items;
    size_t count;
};

#endif
