#include "eval/lost_stack.h"

enum { RETURN_REGISTER = 20, FRAME_ALIGNMENT = 8, LARGEST_HANDLER_FRAME = 32 << 10, PROLOGUE = 16 };

struct chain {
    struct core *core;
    const struct lane *lane;
    const struct place *const *callers;
    size_t count;
};

// NULL unless the frame has a fixed size.
static const struct frame_rules *rules_at(const struct place *place)
{
    struct cfi *cfi = binary_cfi(place->binary);
    const struct frame_rules *rules = cfi ? cfi_rules(cfi, place->address) : NULL;
    return rules && rules->cfa_storage == STORAGE(STORAGE_REGISTER, STACK_POINTER) ? rules : NULL;
}

static bool read_word(const struct chain *chain, struct address address, uint32_t *word)
{
    return memory_read(chain->core, chain->lane, address, sizeof *word, word) == KNOWN;
}

// A kernel begins by loading its stack pointer from constant bank 0.
static bool read_stack_top(const struct chain *chain, uint32_t *top)
{
    const struct place *kernel = chain->callers[chain->count - 1];
    struct code code = place_code(kernel);
    struct instruction first;
    for (uint64_t i = 0;
         i < PROLOGUE && instruction_at(&code, kernel->function->address + i * INSTRUCTION_SIZE, &first);
         i++) {
        struct slot_set written = instruction_writes(&first);
        if (!slots_have(&written, SLOTS_REGISTERS + STACK_POINTER))
            continue;
        const struct memory_operand *load = first.accesses;
        if (first.access_count && load->space == SPACE_CONSTANT && !load->bank && load->base == SLOT_COUNT)
            return read_word(chain, (struct address){SPACE_PARAMETER, (uint64_t)load->offset}, top);
        for (unsigned j = 0; j < first.source_count; j++)
            if (first.sources[j].kind == OPERAND_CONSTANT && !first.sources[j].bank)
                return read_word(chain, (struct address){SPACE_PARAMETER, first.sources[j].value}, top);
        break;
    }
    return false;
}

// Whether the frames from there have saved the return addresses that the core lists, and at least one.
static bool holds_return_addresses(const struct chain *chain, uint32_t pointer)
{
    size_t checked = 0;
    for (size_t i = 0; i + 1 < chain->count; i++) {
        const struct frame_rules *rules = rules_at(chain->callers[i]);
        uint32_t saved = 0;
        pointer += rules ? rules->cfa_offset : 0;
        if (!rules || rules->slots[RETURN_REGISTER].kind != RULE_SAVED)
            continue;
        if (!read_word(chain, (struct address){SPACE_LOCAL, pointer + rules->slots[RETURN_REGISTER].operand},
                       &saved) ||
            saved != (uint32_t)chain->callers[i + 1]->pc)
            return false;
        checked++;
    }
    return checked != 0;
}

// The frames' sizes are known, so it is enough to find where they end. Where the core does not say, the
// handler may have left the stack pointer alone; or else their return addresses lie at only one place.
struct word find_stack_pointer(struct core *core, const struct lane *lane, const struct place *const *callers,
                               size_t count)
{
    const struct chain chain = {core, lane, callers, count};
    uint32_t size = 0, top = 0;
    for (size_t i = 0; i < count; i++) {
        const struct frame_rules *rules = rules_at(callers[i]);
        if (!rules || callers[i]->function->is_kernel != (i + 1 == count))
            return (struct word){0, UNREADABLE};
        size += rules->cfa_offset;
    }
    if (read_stack_top(&chain, &top))
        return (struct word){top - size, KNOWN};
    uint64_t start = 0;
    struct extent local = lane_local_memory(core, lane, &start);
    struct word current = machine_slot(&(struct machine){core, lane}, SLOTS_REGISTERS + STACK_POINTER);
    if (local.presence != PRESENT)
        return (struct word){0, missing_because(&local)};
    if (current.state != KNOWN || (uint64_t)current.value + size == start + local.size)
        return current;
    struct word found = {0, UNREADABLE};
    for (uint32_t above = 0; above <= LARGEST_HANDLER_FRAME && current.value + above < start + local.size;
         above += FRAME_ALIGNMENT) {
        if (!holds_return_addresses(&chain, current.value + above))
            continue;
        if (found.state == KNOWN)
            return (struct word){0, UNREADABLE};
        found = (struct word){current.value + above, KNOWN};
    }
    return found;
}
