#include "analysis/contradictions.h"

struct audit {
    struct program *program;
    struct map seen;     // sections of code, and stacks
    uint64_t bytes_left; // sections that overlap must not make the work outgrow the file
};

static bool is_new(struct audit *audit, const void *item)
{
    if (map_get(&audit->seen, (const void *)&item, sizeof item))
        return false;
    return map_put(&audit->seen, (const void *)&item, sizeof item, audit);
}

// The function at a PC, without the cost of its lines.
static struct function function_at(struct audit *audit, const struct grid *grid, uint64_t address)
{
    struct binary *binary = program_binary_at(audit->program, grid_vantage(grid), address);
    return (struct function){binary, binary ? image_function_at(binary->image, address) : NULL};
}

// No instruction begins with a word of zeros, and code is padded with NOPs.
static void check_code(struct audit *audit, const struct image *image, const struct symbol *function)
{
    if (!is_new(audit, function))
        return;
    struct span code = function->section->data;
    if (!range_fits(function->offset, function->size, code.size)) {
        image_damaged(image, function->name, "a thread is in it, but its code is missing");
        return;
    }
    if (!sm_is_decoded(image->sm) || code.size > audit->bytes_left || !is_new(audit, function->section))
        return;
    audit->bytes_left -= code.size;
    for (size_t at = 0; at + INSTRUCTION_SIZE <= code.size; at += INSTRUCTION_SIZE)
        if (load_unsigned(code.bytes + at, sizeof(uint32_t)) == 0) {
            image_damaged(image, "its code", "there are zeros where instructions should be");
            return;
        }
}

static void check_stack(struct audit *audit, const struct stack *stack)
{
    for (size_t i = 0; i < stack->depth; i++) {
        struct function function = function_at(audit, stack->grid, stack->pcs[i] - (i > 0));
        if (function.symbol)
            check_code(audit, function.binary->image, function.symbol);
    }
}

// Whether the only way to the PC is through a trap.
static bool is_past_trap(struct audit *audit, const struct stack *stack)
{
    uint64_t pc = stack->pcs[0];
    struct function function = function_at(audit, stack->grid, pc);
    if (!function.symbol || pc == function.symbol->address)
        return false;
    struct code code = function_code(function.binary->image, function.symbol);
    struct instruction before;
    if (!instruction_at(&code, pc - INSTRUCTION_SIZE, &before) || before.family != FAMILY_TRAP ||
        !always_holds(before.guard))
        return false;
    const struct graph *graph = binary_graph(function.binary, function.symbol);
    return graph && !graph_may_jump_to(graph, pc);
}

// What speaks of a fault in a core where none was found.
static const char *sign_of_fault(struct audit *audit, const struct cohort *cohort)
{
    const struct warp_row *warp = &cohort->first.warp->row;
    if (warp->error_pc_valid || (warp->broken && !(warp->active_lanes & warp->valid_lanes)))
        return "it is marked as stopped, but has no active lane";
    if (cohort->active && cohort->stack->pcs[0] == 0)
        return "it runs at PC 0, but has no exception";
    if (cohort->active && is_new(audit, cohort->stack) && is_past_trap(audit, cohort->stack))
        return "it has run a trap, but is not marked as stopped";
    return NULL;
}

static void check_no_fault(struct audit *audit, const struct census *census)
{
    struct core *core = audit->program->core;
    for (size_t i = 0; i < census->cohorts.count; i++) {
        const char *sign = sign_of_fault(audit, &census->cohorts.items[i]);
        if (sign) {
            warp_damaged(core, census->cohorts.items[i].first.warp, sign);
            break;
        }
    }
    for (size_t i = 0; i < core->sms.count; i++) {
        const struct sm *sm = &core->sms.items[i];
        if (sm->row.error_pc_valid)
            damage_note(core->damage,
                        "device %" PRIu32 " SM %" PRIu32 ": it has an error PC, but no exception",
                        sm->device->row.id, sm->row.id);
    }
}

void note_contradictions(struct program *program, const struct census *census, const struct faults *faults)
{
    struct audit audit = {program, .bytes_left = store_size(program->core->store)};
    for (size_t i = 0; i < census->stacks.count; i++)
        check_stack(&audit, census->stacks.items[i]);
    for (size_t i = 0; i < faults->list.count; i++) {
        const struct place *error = faults->list.items[i]->error;
        if (error && error->function)
            check_code(&audit, error->binary->image, error->function);
    }
    if (faults->list.count == 0)
        check_no_fault(&audit, census);
    map_free(&audit.seen, NULL);
}
