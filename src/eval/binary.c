#include "eval/binary.h"

failure *binary_open(struct span bytes, const char *label, bool place, struct damage *damage,
                     struct binary **out)
{
    struct binary *binary = calloc(1, sizeof *binary);
    if (!binary)
        return fail_memory();
    failure *error = image_open(bytes, label, damage, &binary->image);
    if (!error && place && binary->image->functions.count == 0)
        error = image_place(binary->image);
    if (error)
        binary_close(binary);
    else
        *out = binary;
    return error;
}

void binary_close(struct binary *binary)
{
    if (!binary)
        return;
    globals_free(&binary->globals);
    scopes_close(binary->scopes);
    register_map_close(binary->registers);
    cfi_close(binary->cfi);
    line_table_close(binary->lines);
    image_close(binary->image);
    free(binary);
}

struct line_table *binary_lines(struct binary *binary)
{
    const struct image *image = binary->image;
    if (!binary->lines)
        binary->lines = line_table_open(image_data(image, ".debug_line"), image_data(image, ".debug_str"),
                                        image->label, image->damage);
    return binary->lines;
}

struct cfi *binary_cfi(struct binary *binary)
{
    const struct image *image = binary->image;
    if (!binary->cfi)
        binary->cfi = cfi_open(image_data(image, ".debug_frame"), image->label, image->damage);
    return binary->cfi;
}

struct register_map *binary_registers(struct binary *binary)
{
    const struct image *image = binary->image;
    if (!binary->registers)
        binary->registers =
            register_map_open(image_data(image, ".nv_debug_info_reg_sass"), image->label, image->damage);
    return binary->registers;
}

struct scopes *binary_scopes(struct binary *binary)
{
    if (!binary->scopes_opened)
        binary->scopes = scopes_open(binary->image);
    binary->scopes_opened = true;
    return binary->scopes;
}

const struct globals *binary_globals(struct binary *binary)
{
    if (!binary->globals_read && binary_scopes(binary))
        globals_read(&binary->globals, binary->scopes);
    binary->globals_read = true;
    return &binary->globals;
}

enum debug_level image_debug_level(const struct image *image)
{
    return image_data(image, ".debug_info").size   ? DEBUG_FULL
           : image_data(image, ".debug_line").size ? DEBUG_LINES
                                                   : DEBUG_NONE;
}

const char *debug_level_name(enum debug_level level)
{
    static const char *const names[] = {"none", "lines", "full"};
    return names[level];
}

struct code function_code(const struct image *image, const struct symbol *function)
{
    return (struct code){function->section->data, function->section->address, image->sm};
}

// The offset of the first instruction that differs, or the size. A relocated instruction may hold an
// address anywhere after its operation and guard.
static size_t first_difference(const struct image *image, const struct image_section *section,
                               struct span other)
{
    relocations patched = image_relocations(image, section);
    size_t at = 0;
    for (; at < other.size; at += INSTRUCTION_SIZE) {
        size_t rank = ARRAY_RANK(&patched, offset, at), size = MIN(other.size - at, (size_t)INSTRUCTION_SIZE);
        if (rank && patched.items[rank - 1].offset == at)
            size = MIN(size, 2);
        if (memcmp(section->data.bytes + at, other.bytes + at, size) != 0)
            break;
    }
    free(patched.items);
    return MIN(at, other.size);
}

const struct symbol *identical_function(const struct image *image, const struct symbol *function,
                                        const struct image *other, struct text *difference)
{
    const struct symbol *twin = NULL;
    for (size_t i = 0; i < other->functions.count && !twin; i++)
        if (strcmp(other->functions.items[i].symbol->name, function->name) == 0)
            twin = other->functions.items[i].symbol;
    if (!twin)
        return NULL;
    struct span ours = function->section->data, theirs = twin->section->data;
    if (image->sm != other->sm) {
        text_printf(difference, "it is built for sm_%u, and the core's code for sm_%u", other->sm, image->sm);
        return NULL;
    }
    if (ours.size != theirs.size || function->offset != twin->offset) {
        text_printf(difference, "its code is different: %zu bytes, against %zu in the core", theirs.size,
                    ours.size);
        return NULL;
    }
    size_t at = first_difference(image, function->section, theirs);
    if (at == ours.size)
        return twin;
    text_printf(difference, "its code is different, first at offset 0x%zx", at);
    return NULL;
}
