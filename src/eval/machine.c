#include "eval/machine.h"

static struct word read_from_core(const struct machine *machine, unsigned slot)
{
    enum bank_kind kind = slot >= SLOTS_UNIFORM_PREDICATES  ? BANK_UNIFORM_PREDICATES
                          : slot >= SLOTS_PREDICATES        ? BANK_PREDICATES
                          : slot >= SLOTS_UNIFORM_REGISTERS ? BANK_UNIFORM_REGISTERS
                                                            : BANK_REGISTERS;
    struct word word = {0, NOT_DUMPED};
    if (machine->lane)
        word.state =
            lane_read_word(machine->core, machine->lane, kind,
                           slot % (slot >= SLOTS_PREDICATES ? MAX_PREDICATES : MAX_REGISTERS), &word.value);
    return word;
}

static struct word read_local(const struct machine *machine, struct word base, uint32_t offset)
{
    struct word word = {0, base.state};
    if (base.state == KNOWN)
        word.state = memory_read(machine->core, machine->lane,
                                 (struct address){SPACE_LOCAL, (uint32_t)(base.value + offset)},
                                 sizeof word.value, &word.value);
    return word;
}

static struct word find_slot(const struct machine *machine, unsigned slot, bool *is_presumed)
{
    for (; slot < SLOT_COUNT; machine = machine->callee) {
        if (slot >= SLOTS_PREDICATES ? slot % MAX_PREDICATES == TRUE_PREDICATE
                                     : slot % MAX_REGISTERS == ZERO_REGISTER)
            return (struct word){slot >= SLOTS_PREDICATES, KNOWN};
        if (machine->settled)
            return machine->settled[slot];
        if (!machine->callee)
            return read_from_core(machine, slot);
        if (slot == SLOTS_REGISTERS + STACK_POINTER)
            return machine->stack_pointer;
        if (!machine->callee_rules)
            break;
        struct rule rule = machine->callee_rules->slots[slot];
        if (rule.kind == RULE_LOST)
            return (struct word){0, OPTIMIZED_OUT};
        if (rule.kind == RULE_SAVED)
            return read_local(machine, machine->stack_pointer, rule.operand);
        *is_presumed |= machine->rules_are_presumed;
        if (rule.kind == RULE_MOVED)
            slot = storage_slot(rule.operand);
    }
    return (struct word){0, UNREADABLE};
}

struct word machine_slot(const struct machine *machine, unsigned slot)
{
    bool is_presumed = false;
    struct word word = find_slot(machine, slot, &is_presumed);
    word.is_presumed |= is_presumed;
    return word;
}

static struct word read_slot(const struct machine *machine, uint32_t storage)
{
    return machine_slot(machine, storage_slot(storage));
}

struct word machine_read(const struct machine *machine, uint32_t storage)
{
    uint32_t payload = STORAGE_PAYLOAD(storage);
    switch (STORAGE_CLASS(storage)) {
    case STORAGE_HALF_REGISTER:
    case STORAGE_UNIFORM_HALF_REGISTER: {
        struct word word = read_slot(machine, storage_whole(storage));
        word.value = (uint16_t)(word.value >> payload % 2 * 16);
        return word;
    }
    case STORAGE_TEMP_SPILL:
        return (struct word){0, NOT_DUMPED};
    case STORAGE_LOCAL:
        return read_local(machine, (struct word){0, KNOWN}, payload);
    case STORAGE_STACK_SPILL:
        return read_local(machine, read_slot(machine, STORAGE(STORAGE_REGISTER, payload >> 16)),
                          (uint16_t)payload);
    default:
        return read_slot(machine, storage);
    }
}

struct machine machine_of_caller(const struct machine *callee, const struct place *place)
{
    struct cfi *cfi = place->binary ? binary_cfi(place->binary) : NULL;
    const struct frame_rules *rules = cfi ? cfi_rules(cfi, place->address) : NULL;
    if (!rules || !rules->cfa_storage)
        return (struct machine){callee->core, callee->lane, callee, NULL, {0, UNREADABLE}};
    struct word cfa = read_slot(callee, rules->cfa_storage);
    cfa.value += rules->cfa_offset;
    return (struct machine){callee->core, callee->lane, callee, rules, cfa};
}

struct word machine_cfa(const struct machine *machine, const struct place *place)
{
    return machine_of_caller(machine, place).stack_pointer;
}

void machine_settle(struct machine *machine, struct word storage[SLOT_COUNT])
{
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
        storage[slot] = machine_slot(machine, slot);
    machine->settled = storage;
}
