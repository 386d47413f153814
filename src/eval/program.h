// The code of a core, a cubin or a library: from a PC to its function and its lines. Results are cached, and
// live as long as the program.
#ifndef EVAL_PROGRAM_H
#define EVAL_PROGRAM_H

#include "core/core.h"
#include "eval/sites.h"

struct catalog;

struct place {
    uint64_t pc;
    uint64_t address;              // what was looked up: for a return address, the call before it
    struct binary *binary;         // NULL when the PC is in no image
    const struct symbol *function; // likewise
    const struct site *sites;      // innermost first; at least one
    size_t site_count;
};

struct program {
    struct core *core; // NULL for a lone cubin or a library
    struct damage *damage;
    struct damage notices; // worth a warning, but no damage
    struct arena arena;
    struct binary *lone;
    struct catalog *library;
    struct catalog *symbols; // a separate source of lines, or NULL
    struct module_code *modules;
    struct {
        uint64_t round, images, bytes;
    } in_use; // since their pages were last given back
    struct name_table names;
    struct map places, host_traces;
};

// Where a PC was met. Several devices, or contexts, can each have code at the same address.
struct vantage {
    const struct device *device; // NULL for any
    const struct module *module; // tried first; may be NULL
};

// Zero the program, then call one of these. The core, the bytes and the log must outlive it.
failure *program_from_core(struct program *program, struct core *core);
failure *program_from_cubin(struct program *program, struct span bytes, struct damage *damage);
// Takes the catalog over.
void program_from_library(struct program *program, struct catalog *library);
// symbols.c. Takes the catalog over too. It is refused unless it matches code that was running.
failure *program_add_symbols(struct program *program, struct catalog *symbols);
void program_free(struct program *program);

// NULL when the module has no loaded image, or it is unreadable.
struct binary *program_binary(struct program *program, const struct module *module);
// The one with a function at the address, or NULL.
struct binary *program_binary_at(struct program *program, struct vantage vantage, uint64_t address);
// Never NULL.
const struct place *program_place(struct program *program, struct vantage vantage, uint64_t pc,
                                  bool is_return_address);
// For a function that is already known.
const struct place *program_place_in(struct program *program, struct binary *binary, uint64_t pc);
const struct names *program_names(struct program *program, const char *symbol);

// Whether so many images are in use that what is read of each should not be kept.
static inline bool program_is_crowded(const struct program *program)
{
    return program->in_use.round > 0;
}

static inline struct vantage grid_vantage(const struct grid *grid)
{
    return (struct vantage){grid->device, grid->module};
}

static inline const struct place *grid_kernel(struct program *program, const struct grid *grid)
{
    return program_place(program, grid_vantage(grid), grid->row.entry, false);
}

// The real function's names, or NULL.
static inline const struct names *place_names(const struct place *place)
{
    return place->sites[place->site_count - 1].names;
}

// That of the kernel, which may be in no image.
static inline const struct compiler_entry *place_compiler(const struct place *kernel)
{
    const struct source_file *file = kernel->sites[kernel->site_count - 1].file;
    return compiler_of(kernel->function ? kernel->function->name : "", file ? file->path : NULL);
}

// Tells places within one function apart as people do: by line, or without one by offset.
static inline uint64_t site_position(const struct place *place, const struct site *site)
{
    return site->line ? site->line : ~(place->pc - (place->function ? place->function->address : 0));
}

// Empty when the PC is in no image.
static inline struct code place_code(const struct place *place)
{
    return place->function ? function_code(place->binary->image, place->function) : (struct code){0};
}

#endif
