#include "sass/opcodes.h"

bool sm_is_decoded(unsigned sm)
{
    return sm >= 75 && sm <= 121;
}

bool instruction_at(const struct code *code, uint64_t address, struct instruction *instruction)
{
    uint64_t offset = address - code->address;
    if (!sm_is_decoded(code->sm) || offset % INSTRUCTION_SIZE ||
        !range_fits(offset, INSTRUCTION_SIZE, code->bytes.size))
        return false;
    *instruction = (struct instruction){.address = address, .sm = code->sm};
    memcpy(instruction->bits, code->bytes.bytes + offset, INSTRUCTION_SIZE);
    instruction->operation = (unsigned)field(instruction, 0, 9);
    instruction->form = (unsigned)field(instruction, 9, 3);
    instruction->opcode = instruction->form ? opcode_find(instruction->operation, code->sm) : NULL;
    if (instruction->opcode) {
        instruction->name = instruction->opcode->name;
        instruction->family = instruction->opcode->family;
    }
    return true;
}

const char *family_name(enum family family)
{
    static const char *const names[FAMILY_COUNT] = {
        [FAMILY_UNKNOWN] = "unknown",
        [FAMILY_INTEGER] = "arithmetic",
        [FAMILY_FLOAT] = "arithmetic",
        [FAMILY_LOAD] = "load",
        [FAMILY_STORE] = "store",
        [FAMILY_ATOMIC] = "atomic",
        [FAMILY_ASYNC_COPY] = "asynchronous copy",
        [FAMILY_BULK_COPY] = "bulk copy",
        [FAMILY_TENSOR] = "tensor",
        [FAMILY_TEXTURE] = "texture",
        [FAMILY_SURFACE] = "surface",
        [FAMILY_BLOCK_BARRIER] = "block barrier",
        [FAMILY_CLUSTER_BARRIER] = "cluster barrier",
        [FAMILY_MBARRIER] = "mbarrier",
        [FAMILY_WARP_SYNC] = "warp barrier",
        [FAMILY_CONTROL] = "control",
        [FAMILY_BRANCH] = "branch",
        [FAMILY_INDIRECT_BRANCH] = "indirect branch",
        [FAMILY_CALL] = "call",
        [FAMILY_RETURN] = "return",
        [FAMILY_EXIT] = "exit",
        [FAMILY_TRAP] = "trap",
    };
    return names[family];
}

struct condition instruction_guard(const struct instruction *instruction)
{
    bool uniform = instruction->opcode && instruction->opcode->flags & UNIFORM_GUARD;
    unsigned bank = uniform ? SLOTS_UNIFORM_PREDICATES : SLOTS_PREDICATES;
    return (struct condition){bank + (unsigned)field(instruction, 12, 3), field(instruction, 15, 1)};
}

unsigned register_slot(const struct instruction *instruction, unsigned first)
{
    unsigned number = (unsigned)field(instruction, first, 8);
    return number == ZERO_REGISTER ? SLOT_COUNT : SLOTS_REGISTERS + number;
}

unsigned uniform_slot(const struct instruction *instruction, unsigned first)
{
    unsigned width = instruction->sm >= 100 ? 8 : 6, number = (unsigned)field(instruction, first, width);
    return number == (1U << width) - 1 ? SLOT_COUNT : SLOTS_UNIFORM_REGISTERS + number;
}

void slots_add(struct slot_set *set, unsigned first, unsigned count)
{
    if (first >= SLOT_COUNT)
        return;
    unsigned room = first < SLOTS_PREDICATES ? ZERO_REGISTER - first % 256 : TRUE_PREDICATE - first % 8;
    for (unsigned slot = first; slot < first + MIN(count, room); slot++)
        set->words[slot / 64] |= UINT64_C(1) << slot % 64;
}

unsigned slots_first_common(const struct slot_set *a, const struct slot_set *b)
{
    for (unsigned i = 0; i < COUNT_OF(a->words); i++)
        if (a->words[i] & b->words[i])
            return i * 64 + (unsigned)__builtin_ctzll(a->words[i] & b->words[i]);
    return SLOT_COUNT;
}
