#include "eval/program.h"

#include "eval/twins.h"

#include <stdio.h>

// Images are read in place. Their pages are given back once this many, of this size in all, have been used.
enum { IMAGES_AT_ONCE = 32, IMAGE_BYTES_AT_ONCE = 8 << 20 };

struct module_code {
    struct binary *binary;
    bool opened, spanned;
    uint64_t last_round;
    uint64_t low, high; // around all of its loaded code
};

failure *program_from_core(struct program *program, struct core *core)
{
    program->core = core;
    program->damage = core->damage;
    program->modules = ARENA_NEW(&program->arena, struct module_code, core->modules.count);
    return program->modules ? NULL : fail_memory();
}

failure *program_from_cubin(struct program *program, struct span bytes, struct damage *damage)
{
    program->damage = damage;
    return binary_open(bytes, "the cubin", true, damage, &program->lone);
}

void program_from_library(struct program *program, struct catalog *library)
{
    program->damage = library->how.damage;
    program->library = library;
}

void program_free(struct program *program)
{
    for (size_t i = 0; program->modules && i < program->core->modules.count; i++)
        binary_close(program->modules[i].binary);
    binary_close(program->lone);
    catalog_close(program->library);
    catalog_close(program->symbols);
    map_free(&program->places, NULL);
    name_table_free(&program->names);
    map_free(&program->host_traces, NULL);
    arena_free(&program->arena);
}

static void note_use(struct program *program, const struct module *module)
{
    struct module_code *code = &program->modules[module - program->core->modules.items];
    if (code->last_round == program->in_use.round + 1)
        return;
    if (program->in_use.images >= IMAGES_AT_ONCE && program->in_use.bytes >= IMAGE_BYTES_AT_ONCE) {
        store_release(program->core->store);
        program->in_use.round++;
        program->in_use.images = program->in_use.bytes = 0;
    }
    code->last_round = program->in_use.round + 1;
    program->in_use.images++;
    program->in_use.bytes += module->relocated.size;
}

struct binary *program_binary(struct program *program, const struct module *module)
{
    size_t number = (size_t)(module - program->core->modules.items);
    struct module_code *code = &program->modules[number];
    note_use(program, module);
    if (!code->opened && module->relocated.size) {
        char label[32];
        snprintf(label, sizeof label, "module %zu", number);
        struct span bytes = {
            store_pin(program->core->store, module->relocated.offset, module->relocated.size),
            module->relocated.size};
        if (bytes.bytes &&
            !damage_absorb(program->damage, binary_open(bytes, label, false, program->damage, &code->binary)))
            code->binary->module = module;
    }
    code->opened = true;
    return code->binary;
}

const struct names *program_names(struct program *program, const char *symbol)
{
    return names_for(&program->names, symbol);
}

// A core can have thousands of images. Their section headers alone tell which are worth opening.
static void span_module(struct store *store, const struct extent *image, struct module_code *code)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    code->high = UINT64_MAX; // leave anything unusual to the full reader
    if (image->size < sizeof header || !store_read(store, image->offset, sizeof header, &header) ||
        header.e_shnum == 0 || header.e_shentsize != sizeof section ||
        !range_fits(header.e_shoff, header.e_shnum * sizeof section, image->size))
        return;
    const uint8_t *table = store_view(store, image->offset + header.e_shoff, header.e_shnum * sizeof section);
    if (!table)
        return;
    code->low = UINT64_MAX;
    code->high = 0;
    for (size_t i = 0; i < header.e_shnum; i++) {
        memcpy(&section, table + i * sizeof section, sizeof section);
        if (section.sh_flags & SHF_EXECINSTR && section.sh_addr) {
            code->low = MIN(code->low, section.sh_addr);
            code->high = MAX(code->high, section.sh_addr + section.sh_size);
        }
    }
}

static bool binary_holds(const struct binary *binary, uint64_t address)
{
    return binary && image_function_at(binary->image, address);
}

struct binary *program_binary_at(struct program *program, struct vantage vantage, uint64_t address)
{
    struct binary *binary = vantage.module ? program_binary(program, vantage.module) : program->lone;
    for (size_t i = 0; program->core && i < program->core->modules.count && !binary_holds(binary, address);
         i++) {
        const struct module *module = &program->core->modules.items[i];
        struct module_code *code = &program->modules[i];
        if ((vantage.device && module->context->device != vantage.device) ||
            (vantage.module && module->context != vantage.module->context))
            continue;
        if (!code->spanned)
            span_module(program->core->store, &module->relocated, code);
        code->spanned = true;
        if (address >= code->low && address < code->high)
            binary = program_binary(program, module);
    }
    return binary_holds(binary, address) ? binary : NULL;
}

static size_t find_place_sites(struct program *program, const struct place *place, struct site *sites)
{
    struct function function = {place->binary, place->function};
    struct twin twin = {0};
    if (program->symbols && !has_lines(function))
        twin = find_twin(program->symbols, function);
    if (twin.refusal)
        damage_note(&program->notices, "%s", twin.refusal);
    if (!twin.function.symbol)
        return find_sites(&program->names, function, place->address, sites);
    size_t count =
        find_sites(&program->names, twin.function,
                   place->address - place->function->address + twin.function.symbol->address, sites);
    sites[count - 1].names =
        callee_names_for(&program->names, binary_compiler(place->binary), place->function->name);
    // Its variables would be at addresses that we made up.
    for (size_t i = 0; i < count; i++)
        sites[i].scope = NULL;
    return count;
}

static const struct site unknown_site;

static void fill_place(struct program *program, struct place *place)
{
    place->sites = &unknown_site;
    place->site_count = 1;
    place->function = place->binary ? image_function_at(place->binary->image, place->address) : NULL;
    if (!place->function)
        return;
    struct site sites[LIMIT_INLINE_DEPTH];
    size_t count = find_place_sites(program, place, sites);
    const struct site *kept = arena_copy(&program->arena, sites, count, sizeof *sites);
    if (kept) {
        place->sites = kept;
        place->site_count = count;
    }
}

static const struct place *cached_place(struct program *program, struct vantage vantage,
                                        struct binary *binary, uint64_t pc, bool is_return_address)
{
    static const struct place nowhere = {.sites = &unknown_site, .site_count = 1};
    uint64_t key[] = {(uintptr_t)vantage.device,
                      (uintptr_t)vantage.module | (uintptr_t)binary | is_return_address, pc};
    struct place *place = map_get(&program->places, key, sizeof key);
    if (place && place->binary && place->binary->module)
        note_use(program, place->binary->module);
    if (place)
        return place;
    if (!(place = map_put_new(&program->places, key, sizeof key, sizeof *place)))
        return &nowhere;
    *place = (struct place){.pc = pc, .address = pc - is_return_address};
    place->binary = binary ? binary : program_binary_at(program, vantage, place->address);
    fill_place(program, place);
    return place;
}

const struct place *program_place(struct program *program, struct vantage vantage, uint64_t pc,
                                  bool is_return_address)
{
    return cached_place(program, vantage, NULL, pc, is_return_address);
}

const struct place *program_place_in(struct program *program, struct binary *binary, uint64_t pc)
{
    return cached_place(program, (struct vantage){0}, binary, pc, false);
}
