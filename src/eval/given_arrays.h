// The arrays among a kernel's arguments, and inside them.
#ifndef EVAL_GIVEN_ARRAYS_H
#define EVAL_GIVEN_ARRAYS_H

#include "compilers/compilers.h"

struct given_array {
    struct array array;
    const char *name; // "table", "arg1", "model.mass", "arg0+8"
    size_t argument;
    uint32_t offset; // of its descriptor, counted as an argument's is
};

typedef ARRAY(struct given_array) given_arrays;

// Adds those in the launch's argument of that number, whose bytes are known. An array counts only if its
// fields agree with each other, and with what the kernel does with them.
void find_given_arrays(struct launch_outline *launch, size_t number, given_arrays *found);
// The name of the bytes at an offset in an argument: "table", "arg1", "p.rows", "arg0+16".
void add_part_name(struct text *text, const struct written_argument *argument, size_t number, uint32_t offset,
                   uint32_t size);
// A struct for expressions, with the members data, shape and strides where the descriptor has those.
const struct type *descriptor_type(struct arena *arena, const struct array *array);

#endif
