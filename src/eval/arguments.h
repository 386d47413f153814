// The values that a kernel was launched with, as the user wrote them: an array that is passed as many
// parameters is one argument. They need no debug information.
#ifndef EVAL_ARGUMENTS_H
#define EVAL_ARGUMENTS_H

#include "eval/given_arrays.h"
#include "eval/machine.h"

struct argument {
    const char *name, *type;         // NULL when unknown
    const struct type *declared;     // NULL unless debug information or the compiler's entry gives it
    const struct ptx_parameter *ptx; // NULL unless the image's PTX declares it
    const char *value;               // NULL unless the state is KNOWN
    enum availability state;
    uint32_t offset, size;
    const uint8_t *bytes;      // NULL unless the state is KNOWN
    const struct array *array; // NULL unless it is one
    bool may_hold_pointers;
    bool is_recorded; // the core lacks it, and these are the bytes that the recorder saw
};

// They live in the program's arena.
struct arguments {
    const struct argument *items;
    size_t count;
    const char *note; // of those that the core lacks: where they came from, or why they did not; or NULL
    const struct given_array *arrays; // those inside arguments too
    size_t array_count;
    struct address start; // what offsets count from: the first parameter, or a buffer in a constant bank
    uint32_t size;        // of all that lies there
    const struct compiler_entry *compiler; // of the kernel, which its arguments may give away
};

struct arguments kernel_arguments(struct program *program, const struct grid *grid);

struct argument_part {
    const struct argument *argument; // NULL when it is in none that the user wrote
    size_t number;
    uint32_t offset;                 // within the argument
    const struct given_array *array; // whose descriptor holds it, or NULL
    const char
        *name; // "table", "arg1.shape[1]", "p.rows", "arg0+16"; NULL when it is not the launch's at all
};

// argument_parts.c. What the kernel's code reads as c[bank][offset].
struct argument_part argument_part_at(struct program *program, struct arguments arguments, unsigned bank,
                                      uint64_t offset, unsigned size);
// "arg2[5]", "table[3, 1]". NULL unless the array, which may be NULL, has an element at the address.
const char *given_element_name(struct program *program, const struct given_array *given, uint64_t address);

#endif
