#include "eval/twins.h"

// The offset of the first instruction that differs, or the size.
static size_t first_difference(const struct image *image, const struct image_section *section,
                               struct span other)
{
    relocations patched = image_relocations(image, section);
    size_t at = 0;
    for (; at < other.size; at += INSTRUCTION_SIZE) {
        size_t fixed = instruction_fixed_size(&patched, at), size = MIN(other.size - at, fixed);
        if (memcmp(section->data.bytes + at, other.bytes + at, size) != 0)
            break;
    }
    free(patched.items);
    return MIN(at, other.size);
}

// The function of `other` with the same name and code. Otherwise NULL, and `difference` says why, unless
// `other` simply lacks the function.
static const struct symbol *identical_function(const struct image *image, const struct symbol *function,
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

struct twin find_twin(struct program *program, const struct place *place)
{
    uintptr_t key = (uintptr_t)place->function;
    struct twin *twin = map_get(&program->twins, &key, sizeof key);
    if (twin || !(twin = damage_if_null(program->damage,
                                        map_put_new(&program->twins, &key, sizeof key, sizeof *twin))))
        return twin ? *twin : (struct twin){0};
    struct text difference = {0};
    twin->function =
        identical_function(place->binary->image, place->function, program->symbols->image, &difference);
    if (difference.length) {
        const struct names *names = program_names(program, place->function->name);
        twin->difference =
            arena_printf(&program->arena, "%s: refused for %s: %s", program->symbols->image->label,
                         names ? names->brief : "a function", text_string(&difference));
    }
    text_free(&difference);
    return *twin;
}

static void try_symbols(struct program *program, struct vantage vantage, uint64_t pc, struct twin *best)
{
    struct place place = {.binary = program_binary_at(program, vantage, pc)};
    if (!place.binary || best->function)
        return;
    place.function = image_function_at(place.binary->image, pc);
    struct twin twin = find_twin(program, &place);
    if (twin.function || !best->difference)
        *best = twin;
}

failure *program_add_symbols(struct program *program, struct span bytes, const char *label)
{
    failure *error = binary_open(bytes, label, true, program->damage, &program->symbols);
    if (error)
        return error;
    if (image_debug_level(program->symbols->image) == DEBUG_NONE)
        return fail(CUDBGCORE_INVALID, "%s: it has no line table; build it with -lineinfo", label);
    struct twin best = {0};
    const struct core *core = program->core;
    for (size_t i = 0; core && i < core->grids.count; i++)
        try_symbols(program, grid_vantage(core->grids.items[i]), core->grids.items[i]->row.entry, &best);
    for (size_t i = 0; core && i < core->sms.count; i++)
        if (core->sms.items[i].row.error_pc_valid)
            try_symbols(program, (struct vantage){core->sms.items[i].device, NULL},
                        core->sms.items[i].row.error_pc, &best);
    for (size_t i = 0; !core && i < program->lone->image->functions.count; i++)
        try_symbols(program, (struct vantage){0}, program->lone->image->functions.items[i].address, &best);
    if (best.function)
        return NULL;
    return best.difference
               ? fail(CUDBGCORE_INVALID, "%s", best.difference)
               : fail(CUDBGCORE_INVALID, "%s: refused: it has none of the kernels that were running", label);
}
