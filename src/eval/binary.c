#include "eval/binary.h"

#include "compilers/compilers.h"

failure *binary_open(struct span bytes, const char *label, bool place, struct damage *damage,
                     struct binary **out)
{
    struct binary *binary = heap_alloc(1, sizeof *binary);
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

struct kept_graph {
    struct graph *graph;
    uint64_t askers;
};

static void release_graph(void *kept)
{
    graph_free(((struct kept_graph *)kept)->graph);
}

void binary_close(struct binary *binary)
{
    if (!binary)
        return;
    map_free(&binary->graphs, release_graph);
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

struct graph *binary_graph(struct binary *binary, const struct symbol *function)
{
    uintptr_t key = (uintptr_t)function->section;
    struct kept_graph *kept = map_get(&binary->graphs, &key, sizeof key);
    if (!kept && !(kept = map_put_new(&binary->graphs, &key, sizeof key, sizeof *kept)))
        return NULL;
    kept->askers++;
    if (kept->graph)
        return kept->graph;
    struct code code = function_code(binary->image, function);
    struct code_notes notes = image_code_notes(binary->image, function->section);
    kept->graph = graph_build(&code, &notes);
    code_notes_free(&notes);
    return kept->graph;
}

void binary_forget_graph(struct binary *binary, const struct symbol *function)
{
    uintptr_t key = (uintptr_t)function->section;
    struct kept_graph *kept = map_get(&binary->graphs, &key, sizeof key);
    if (kept && kept->askers == 1) {
        graph_free(kept->graph);
        kept->graph = NULL;
    }
}

const struct compiler_entry *binary_compiler(struct binary *binary)
{
    const struct image *image = binary->image;
    for (size_t i = 0; !binary->compiler && i <= image->symbol_count; i++)
        if (i == image->symbol_count || image->symbols[i].is_kernel)
            binary->compiler = compiler_of(i < image->symbol_count ? image->symbols[i].name : "", NULL);
    return binary->compiler;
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

size_t instruction_fixed_size(const relocations *patched, uint64_t offset)
{
    size_t rank = ARRAY_RANK(patched, offset, offset + INSTRUCTION_SIZE - 1);
    return rank && patched->items[rank - 1].offset >= offset ? 2 : INSTRUCTION_SIZE;
}
