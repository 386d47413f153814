// The values that a kernel was launched with. They need no debug information.
#ifndef EVAL_ARGUMENTS_H
#define EVAL_ARGUMENTS_H

#include "eval/machine.h"

struct argument {
    const char *name, *type;     // NULL when unknown
    const struct type *declared; // NULL without debug information
    const char *value;           // NULL unless the state is KNOWN
    enum availability state;
    uint32_t offset, size;
    const uint8_t *bytes; // NULL unless the state is KNOWN
    bool may_hold_pointers;
    bool is_recorded; // the core lacks it, and these are the bytes that the recorder saw
};

// They live in the program's arena.
struct arguments {
    const struct argument *items;
    size_t count;
    const char *note; // of those that the core lacks: where they came from, or why they did not; or NULL
};

struct arguments kernel_arguments(struct program *program, const struct grid *grid);

#endif
