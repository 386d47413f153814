#include "analysis/lookup.h"

struct candidates {
    struct binary *binary;
    const struct symbol *function;
    const struct symbol *rival; // another function that the name fits as well
};

static bool is_known_as(struct program *program, const struct symbol *function, const char *name)
{
    const struct names *names = program_names(program, function->name);
    return names && (same_text(names->mangled, name) || same_text(names->demangled, name) ||
                     same_text(names->qualified, name) || same_text(names->brief, name));
}

static void search_binary(struct program *program, struct binary *binary, const char *name, bool exact,
                          struct candidates *found)
{
    for (size_t i = 0; binary && i < binary->image->functions.count; i++) {
        const struct symbol *function = binary->image->functions.items[i].symbol;
        if (exact ? strcmp(function->name, name) != 0 : !is_known_as(program, function, name))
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
    search_binary(program, program->lone, name, exact, found);
    for (size_t i = 0; core && i < core->grids.count; i++) {
        const struct grid *grid = core->grids.items[i];
        if (grid->module && (!device || grid->device == device))
            search_binary(program, program_binary(program, grid->module), name, exact, found);
    }
    for (size_t i = 0; core && !(exact && found->function) && i < core->modules.count; i++)
        if (!device || core->modules.items[i].context->device == device)
            search_binary(program, program_binary(program, &core->modules.items[i]), name, exact, found);
}

static failure *lookup_pc(struct program *program, const struct device *device, uint64_t pc,
                          const struct place **place)
{
    if (program->lone && program->lone->image->addresses_made_up)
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
    search_all(program, device, where.symbol, true, &found);
    if (!found.function)
        search_all(program, device, where.symbol, false, &found);
    if (!found.function)
        return fail(CUDBGCORE_NOT_FOUND, "no %sfunction is named %s", program->core ? "loaded " : "",
                    where.symbol);
    if (found.rival)
        return fail(CUDBGCORE_INVALID, "%s is ambiguous: it may be %s or %s", where.symbol,
                    found.function->name, found.rival->name);
    if (where.offset >= found.function->size)
        return fail(CUDBGCORE_NOT_FOUND, "%s has no offset 0x%" PRIx64 ": its size is 0x%" PRIx64,
                    where.symbol, where.offset, found.function->size);
    *place = program_place_in(program, found.binary, found.function->address + where.offset);
    return NULL;
}
