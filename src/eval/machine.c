#include "eval/machine.h"

static void set_constants(struct machine *machine)
{
    machine->slots[SLOTS_REGISTERS + ZERO_REGISTER] = (struct word){0, KNOWN};
    machine->slots[SLOTS_UNIFORM_REGISTERS + ZERO_REGISTER] = (struct word){0, KNOWN};
    machine->slots[SLOTS_PREDICATES + TRUE_PREDICATE] = (struct word){1, KNOWN};
    machine->slots[SLOTS_UNIFORM_PREDICATES + TRUE_PREDICATE] = (struct word){1, KNOWN};
}

static void load_bank(struct machine *machine, enum bank_kind kind, unsigned first, unsigned count)
{
    struct register_bank bank;
    lane_read_bank(machine->core, machine->lane, kind, &bank);
    for (unsigned i = 0; i < count; i++)
        machine->slots[first + i] =
            i < bank.count ? (struct word){bank.words[i], KNOWN} : (struct word){0, bank.rest};
}

void machine_load(struct machine *machine, struct core *core, const struct lane *lane)
{
    machine->core = core;
    machine->lane = lane;
    load_bank(machine, BANK_REGISTERS, SLOTS_REGISTERS, MAX_REGISTERS);
    load_bank(machine, BANK_UNIFORM_REGISTERS, SLOTS_UNIFORM_REGISTERS, MAX_REGISTERS);
    load_bank(machine, BANK_PREDICATES, SLOTS_PREDICATES, MAX_PREDICATES);
    load_bank(machine, BANK_UNIFORM_PREDICATES, SLOTS_UNIFORM_PREDICATES, MAX_PREDICATES);
    set_constants(machine);
}

static struct word read_slot(const struct machine *machine, uint32_t storage)
{
    unsigned slot = storage_slot(storage);
    return slot < SLOT_COUNT ? machine->slots[slot] : (struct word){0, UNREADABLE};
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

struct word machine_read(const struct machine *machine, uint32_t storage)
{
    uint32_t payload = STORAGE_PAYLOAD(storage);
    switch (STORAGE_CLASS(storage)) {
    case STORAGE_HALF_REGISTER:
    case STORAGE_UNIFORM_HALF_REGISTER: {
        struct word word = read_slot(machine, STORAGE(STORAGE_CLASS(storage) + 1, payload / 2));
        word.value = (uint16_t)(word.value >> payload % 2 * 16);
        return word;
    }
    case STORAGE_LOCAL:
        return read_local(machine, (struct word){0, KNOWN}, payload);
    case STORAGE_STACK_SPILL:
        return read_local(machine, read_slot(machine, STORAGE(STORAGE_REGISTER, payload >> 16)),
                          (uint16_t)payload);
    default:
        return read_slot(machine, storage);
    }
}

static struct word find_cfa(const struct machine *machine, const struct place *place,
                            struct frame_rules *rules)
{
    struct cfi *cfi = place->binary ? binary_cfi(place->binary) : NULL;
    if (!cfi || !cfi_rules(cfi, place->address, rules)) {
        rules->cfa_storage = 0;
        return (struct word){0, UNREADABLE};
    }
    struct word cfa = read_slot(machine, rules->cfa_storage);
    cfa.value += rules->cfa_offset;
    return cfa;
}

struct word machine_cfa(const struct machine *machine, const struct place *place)
{
    struct frame_rules rules;
    return find_cfa(machine, place, &rules);
}

static struct word apply_rule(const struct machine *callee, struct word cfa, struct rule rule, unsigned slot)
{
    switch (rule.kind) {
    case RULE_UNCHANGED:
        return callee->slots[slot];
    case RULE_SAVED:
        return read_local(callee, cfa, rule.operand);
    case RULE_MOVED:
        return read_slot(callee, rule.operand);
    default:
        return (struct word){0, OPTIMIZED_OUT};
    }
}

void machine_unwind(struct machine *machine, const struct place *place)
{
    struct frame_rules rules;
    const struct machine callee = *machine;
    struct word cfa = find_cfa(&callee, place, &rules);
    // Without rules, nothing says what the callee did to the stack or to its caller's registers.
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
        machine->slots[slot] = rules.cfa_storage ? apply_rule(&callee, cfa, rules.slots[slot], slot) : cfa;
    machine->slots[SLOTS_REGISTERS + STACK_POINTER] = cfa;
    set_constants(machine);
}
