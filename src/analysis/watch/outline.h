// What a type is made of.
#ifndef ANALYSIS_WATCH_OUTLINE_H
#define ANALYSIS_WATCH_OUTLINE_H

#include "dwarf/types.h"

// The struct, union or enum that a type is, or that its pointers and arrays lead to.
struct outline {
    const struct type *whole;
    const struct member *members;
    size_t count; // 0 for any other type
};

static inline struct outline type_outline(const struct type *type)
{
    struct outline outline = {type_resolve(type)};
    while (outline.whole->kind == TYPE_POINTER || outline.whole->kind == TYPE_REFERENCE ||
           outline.whole->kind == TYPE_ARRAY)
        outline.whole = type_resolve(outline.whole->target);
    if (outline.whole->kind == TYPE_STRUCT || outline.whole->kind == TYPE_UNION ||
        outline.whole->kind == TYPE_ENUM)
        outline.count = type_members(outline.whole, &outline.members);
    return outline;
}

#endif
