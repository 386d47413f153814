// What arguments of unknown type seem to hold, by how the kernel uses them and how its PTX declares them.
#ifndef ANALYSIS_FAULT_FIELDS_H
#define ANALYSIS_FAULT_FIELDS_H

#include "eval/arguments.h"

struct inferred_field {
    uint32_t offset;  // within the argument
    const char *type; // "pointer", "int32", "float64", or "bits32" for what is only passed on
    uint32_t size;
    const char *value;
};

struct inferred_argument {
    const struct inferred_field *fields; // by offset. Bytes that the code does not read are in none
    size_t field_count;
};

// One for each argument, in the program's arena; empty where the type is known. NULL when all are empty.
const struct inferred_argument *arguments_infer(struct program *program, const struct grid *grid,
                                                struct arguments arguments);

#endif
