// One cubin: its sections, symbols and relocations. format/cubin.md has the facts.
#ifndef CUBIN_IMAGE_H
#define CUBIN_IMAGE_H

#include "base/arena.h"
#include "base/array.h"
#include "base/cursor.h"
#include "base/damage.h"

#include <elf.h>

struct image_section {
    const char *name;
    uint32_t type, link, info;
    uint64_t address, size; // the address is 0 unless the section was loaded
    bool is_code;
    struct span data;
};

struct symbol {
    const char *name;
    uint64_t address, offset, size;      // the offset is from the section's start
    const struct image_section *section; // NULL when undefined
    uint8_t type;                        // STT_*
    bool is_kernel;
};

// The loaded part of the address space that a function covers.
struct function_range {
    uint64_t address;
    const struct symbol *symbol;
    const struct function_range *outer; // for a function placed inside a kernel's range
};

struct relocation {
    uint64_t offset;
    uint32_t type;
    const struct symbol *symbol;
    uint64_t addend;
    bool addend_in_place; // REL: the bytes being patched hold it
};
typedef ARRAY(struct relocation) relocations;

struct image {
    struct damage *damage;
    char label[64]; // names the image in warnings
    struct arena arena;
    unsigned sm; // 90 for sm_90
    bool addresses_made_up;
    struct image_section *sections;
    size_t section_count;
    struct symbol *symbols;
    size_t symbol_count;
    ARRAY(struct function_range) functions; // by address
};

// `bytes` and `damage` must outlive the image.
failure *image_open(struct span bytes, const char *label, struct damage *damage, struct image **out);
// Accepts NULL.
void image_close(struct image *image);
// For a file that was never loaded: gives its code and data addresses of our own, and relocates it.
failure *image_place(struct image *image);

// NULL when there is none.
const struct image_section *image_section(const struct image *image, const char *name);
// Empty when there is none.
struct span image_data(const struct image *image, const char *name);
// The smallest loaded function that holds the address, or NULL.
const struct symbol *image_function_at(const struct image *image, uint64_t address);
// The loaded global variable that holds the address, or NULL.
const struct symbol *image_object_at(const struct image *image, uint64_t address);
// Those that patch `target`, by offset. The caller frees the items.
relocations image_relocations(const struct image *image, const struct image_section *target);
// Notes that a part of the image is damaged.
void image_damaged(const struct image *image, const char *part, const char *problem);

static inline bool symbol_is_global_object(const struct symbol *symbol)
{
    return symbol->type != STT_FUNC && symbol->size && symbol->section && symbol->section->address;
}

// False unless it is a constant bank.
static inline bool section_bank(const struct image_section *section, uint64_t *bank)
{
    static const char prefix[] = ".nv.constant";
    if (starts_with(section->name, prefix))
        *bank = strtoull(section->name + strlen(prefix), NULL, 10);
    return starts_with(section->name, prefix);
}

// shrink keeps such code's address, size, symbols and lines, but not its bytes.
static inline bool code_is_left_out(const struct image_section *section)
{
    return section->is_code && section->type == SHT_NOBITS;
}

// For the files of this folder: rebuilds `functions` from the symbols.
bool image_index_functions(struct image *image);

#endif
