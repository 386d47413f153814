// A cubin with its debug information, each part opened on first use.
#ifndef EVAL_BINARY_H
#define EVAL_BINARY_H

#include "base/map.h"
#include "cubin/cfi.h"
#include "cubin/lines.h"
#include "cubin/register_map.h"
#include "dwarf/globals.h"
#include "sass/graph.h"

struct compiler_entry;
struct module;

struct binary {
    const struct module *module; // NULL for a cubin of its own
    struct image *image;
    struct line_table *lines;
    struct cfi *cfi;
    struct register_map *registers;
    struct scopes *scopes;
    struct globals globals;
    struct map graphs; // by section
    const struct compiler_entry *compiler;
    bool scopes_opened, globals_read;
};

struct function {
    struct binary *binary;
    const struct symbol *symbol;
};

enum debug_level { DEBUG_NONE, DEBUG_LINES, DEBUG_FULL };

// With `place`, a cubin that was never loaded gets addresses of our own.
failure *binary_open(struct span bytes, const char *label, bool place, struct damage *damage,
                     struct binary **out);
// Accepts NULL.
void binary_close(struct binary *binary);

// These give NULL when the part is missing or memory runs out.
struct line_table *binary_lines(struct binary *binary);
struct cfi *binary_cfi(struct binary *binary);
struct register_map *binary_registers(struct binary *binary);
struct scopes *binary_scopes(struct binary *binary);
// Of the section that holds the function. NULL when memory runs out.
struct graph *binary_graph(struct binary *binary, const struct symbol *function);
// The caller has kept nothing of that graph. It is freed if no one else has asked for it.
void binary_forget_graph(struct binary *binary, const struct symbol *function);
// As the name of its first kernel tells.
const struct compiler_entry *binary_compiler(struct binary *binary);
// Empty without debug information.
const struct globals *binary_globals(struct binary *binary);

enum debug_level image_debug_level(const struct image *image);
// "none", "lines", "full"
const char *debug_level_name(enum debug_level level);
// The whole section that holds a function.
struct code function_code(const struct image *image, const struct symbol *function);
// How much of the instruction at `offset` is the same wherever the code is loaded. A relocated one may hold
// an address anywhere after its operation and guard.
size_t instruction_fixed_size(const relocations *patched, uint64_t offset);

#endif
