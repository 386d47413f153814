#include "analysis/code/lookup.h"

#include "cubin/label.h"
#include "eval/twins.h"

struct candidates {
    struct binary *binary;
    const struct symbol *function;
    const struct symbol *rival; // another function that the name fits as well
};

static failure *fail_ambiguous(const char *name, const char *one, const char *other)
{
    return fail(CUDBGCORE_INVALID, "%s is ambiguous: it may be %s or %s", name, one, other);
}

// A library has tens of thousands of long names, so their forms are not kept.
static bool is_known_as(const char *symbol, const char *name)
{
    struct arena arena = {0};
    struct names names = written_names(&arena, symbol);
    bool is_known = same_text(names.mangled, name) || same_text(names.demangled, name) ||
                    same_text(names.qualified, name) || same_text(names.brief, name);
    if (!is_known && strchr(name, '[')) {
        struct label label = label_of(&arena, &names);
        is_known = same_text(label.text, name) || same_text(label.qualified, name);
    }
    arena_free(&arena);
    return is_known;
}

static void search_binary(struct binary *binary, const char *name, bool exact, struct candidates *found)
{
    for (size_t i = 0; binary && i < binary->image->functions.count; i++) {
        const struct symbol *function = binary->image->functions.items[i].symbol;
        if (exact ? strcmp(function->name, name) != 0 : !is_known_as(function->name, name))
            continue;
        if (!found->function)
            *found = (struct candidates){binary, function, NULL};
        else if (strcmp(found->function->name, function->name) != 0)
            found->rival = function;
    }
}

// The modules of running kernels come first, so that a function that several have is the one in use.
static void search_all(struct program *program, const struct device *device, const char *name, bool exact,
                       struct candidates *found)
{
    const struct core *core = program->core;
    search_binary(program->lone, name, exact, found);
    for (size_t i = 0; core && i < core->grids.count; i++) {
        const struct grid *grid = core->grids.items[i];
        if (grid->module && (!device || grid->device == device))
            search_binary(program_binary(program, grid->module), name, exact, found);
    }
    for (size_t i = 0; core && !(exact && found->function) && i < core->modules.count; i++)
        if (!device || core->modules.items[i].context->device == device)
            search_binary(program_binary(program, &core->modules.items[i]), name, exact, found);
}

typedef ARRAY(struct catalog_function) matches;

// By the name itself; or else by another build's name for it; or else as people spell it.
static failure *match_in_library(struct catalog *library, unsigned sm, const char *name, matches *found)
{
    enum { EXACT, REBUILT, SPELT };
    catalog_list(library, sm);
    uint64_t key = catalog_key(name);
    for (int way = EXACT; way <= SPELT && !found->count; way++)
        for (size_t i = 0; i < library->functions.count; i++) {
            const struct catalog_function *entry = &library->functions.items[i];
            if (entry->cubin->stored.sm != sm || !(way == EXACT     ? same_text(entry->name, name)
                                                   : way == REBUILT ? entry->key == key
                                                                    : is_known_as(entry->name, name)))
                continue;
            struct catalog_function *slot = ARRAY_PUSH(found);
            if (!slot)
                return fail_memory();
            *slot = *entry;
        }
    return NULL;
}

// An offset means another instruction on each architecture.
static failure *match_one_architecture(struct catalog *library, struct where where, matches *found)
{
    if (where.sm && catalog_next_sm(library, where.sm - 1) != where.sm)
        return fail(CUDBGCORE_NOT_FOUND, "%s has no code for sm_%u; it has %s", library->label, where.sm,
                    catalog_architectures(library));
    if (where.sm)
        return match_in_library(library, where.sm, where.symbol, found);
    matches others = {0};
    failure *error = NULL;
    for (unsigned sm = 0; !error && !others.count && (sm = catalog_next_sm(library, sm));)
        error = match_in_library(library, sm, where.symbol, found->count ? &others : found);
    free(others.items);
    if (error || !others.count)
        return error;
    return fail(CUDBGCORE_INVALID, "%s is built for several architectures; choose one with --arch: %s has %s",
                where.symbol, library->label, catalog_architectures(library));
}

// Several cubins may hold a function, as long as they would all give one answer.
static failure *choose_copy(struct catalog *library, const matches *copies, const char *name,
                            struct candidates *found)
{
    struct function chosen = {0};
    const struct catalog_function *chosen_entry = copies->items;
    for (size_t i = 0; i < copies->count; i++) {
        const struct catalog_function *entry = &copies->items[i];
        if (entry->key != chosen_entry->key)
            return fail_ambiguous(name, chosen_entry->name, entry->name);
        struct function copy = catalog_load(library, entry);
        if (!copy.symbol)
            continue;
        if (chosen.symbol &&
            (!same_code(chosen, copy) || (has_lines(chosen) && has_lines(copy) && !same_lines(chosen, copy))))
            return fail(CUDBGCORE_INVALID, "%s is ambiguous: %s and %s hold different builds of it", name,
                        chosen_entry->cubin->label, entry->cubin->label);
        if (!chosen.symbol || !has_lines(chosen)) {
            chosen = copy;
            chosen_entry = entry;
        }
    }
    *found = (struct candidates){chosen.binary, chosen.symbol};
    return NULL;
}

static failure *search_library(struct catalog *library, struct where where, struct candidates *found)
{
    matches copies = {0};
    failure *error = match_one_architecture(library, where, &copies);
    if (!error)
        error = choose_copy(library, &copies, where.symbol, found);
    free(copies.items);
    return error;
}

static failure *lookup_pc(struct program *program, const struct device *device, uint64_t pc,
                          const struct place **place)
{
    if (program->library || (program->lone && program->lone->image->addresses_made_up))
        return fail(CUDBGCORE_INVALID,
                    "0x%" PRIx64
                    " is ambiguous: every function of an unrelocated cubin starts at 0; use SYMBOL+0xOFFSET",
                    pc);
    for (size_t i = 0; program->core && i < program->core->grids.count; i++) {
        const struct grid *grid = program->core->grids.items[i];
        if ((!device || grid->device == device) &&
            (*place = program_place(program, grid_vantage(grid), pc, false))->function)
            return NULL;
    }
    *place = program_place(program, (struct vantage){device, NULL}, pc, false);
    return NULL;
}

failure *lookup_place(struct program *program, const struct device *device, struct where where,
                      const struct place **place)
{
    if (!where.symbol)
        return lookup_pc(program, device, where.offset, place);
    struct candidates found = {0};
    failure *error = program->library ? search_library(program->library, where, &found) : NULL;
    if (error)
        return error;
    search_all(program, device, where.symbol, true, &found);
    if (!found.function)
        search_all(program, device, where.symbol, false, &found);
    if (!found.function)
        return fail(
            CUDBGCORE_NOT_FOUND, "no %sfunction is named %s%s", program->core ? "loaded " : "", where.symbol,
            program->core && !core_has_all_images(program->core) ? " in the images that shrink kept" : "");
    if (found.rival)
        return fail_ambiguous(where.symbol, found.function->name, found.rival->name);
    if (where.sm && where.sm != found.binary->image->sm)
        return fail(CUDBGCORE_NOT_FOUND, "%s is built for sm_%u, not sm_%u", where.symbol,
                    found.binary->image->sm, where.sm);
    if (where.offset >= found.function->size)
        return fail(CUDBGCORE_NOT_FOUND, "%s has no offset 0x%" PRIx64 ": its size is 0x%" PRIx64,
                    where.symbol, where.offset, found.function->size);
    *place = program_place_in(program, found.binary, found.function->address + where.offset);
    return NULL;
}
