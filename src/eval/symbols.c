// A separate source of lines for a program's code.
#include "eval/program.h"
#include "eval/twins.h"

struct trial {
    struct twin best;
    unsigned sm;
};

static void try_symbols(struct program *program, struct vantage vantage, uint64_t pc, struct trial *trial)
{
    struct binary *binary = program_binary_at(program, vantage, pc);
    if (!binary || trial->best.function.symbol)
        return;
    trial->sm = binary->image->sm;
    struct twin twin =
        find_twin(program->symbols, (struct function){binary, image_function_at(binary->image, pc)});
    if (twin.function.symbol || !trial->best.refusal)
        trial->best = twin;
}

failure *program_add_symbols(struct program *program, struct catalog *symbols)
{
    program->symbols = symbols;
    struct trial trial = {0};
    const struct core *core = program->core;
    for (size_t i = 0; core && i < core->grids.count; i++)
        try_symbols(program, grid_vantage(core->grids.items[i]), core->grids.items[i]->row.entry, &trial);
    for (size_t i = 0; core && i < core->sms.count; i++)
        if (core->sms.items[i].row.error_pc_valid)
            try_symbols(program, (struct vantage){core->sms.items[i].device, NULL},
                        core->sms.items[i].row.error_pc, &trial);
    for (size_t i = 0; program->lone && i < program->lone->image->functions.count; i++)
        try_symbols(program, (struct vantage){0}, program->lone->image->functions.items[i].address, &trial);
    if (trial.best.function.symbol || program->library)
        return NULL;
    if (trial.best.refusal)
        return fail(CUDBGCORE_INVALID, "%s", trial.best.refusal);
    if (trial.sm && catalog_next_sm(symbols, 0) && catalog_next_sm(symbols, trial.sm - 1) != trial.sm)
        return fail(CUDBGCORE_INVALID, "%s: refused: it is built for %s, and the core's code for sm_%u",
                    symbols->label, catalog_architectures(symbols), trial.sm);
    return fail(CUDBGCORE_INVALID, "%s: refused: it has none of the kernels that were running",
                symbols->label);
}
