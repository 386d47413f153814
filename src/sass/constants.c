#include "sass/constants.h"

#include "base/array.h"
#include "sass/flow.h"

enum { MOST_STEPS = 512, ZERO_SPECIAL_REGISTER = 255, OP_R2UR = 0x0ca, OP_R2UR_EARLY = 0x1c2 };

struct jump {
    uint64_t target, source;
};
typedef ARRAY(struct jump) jumps;

static bool find_jumps(const struct code *code, jumps *list)
{
    struct instruction instruction;
    for (uint64_t at = code->address; instruction_at(code, at, &instruction); at += INSTRUCTION_SIZE) {
        if (instruction.family != FAMILY_BRANCH)
            continue;
        struct jump *jump = ARRAY_PUSH(list);
        if (!jump)
            return false;
        *jump = (struct jump){branch_target(&instruction), at};
    }
    ARRAY_SORT(list, compare_leading_u64);
    return true;
}

static bool sole_predecessor(const struct code *code, const jumps *list, uint64_t address,
                             struct instruction *previous)
{
    size_t first = ARRAY_RANK(list, target, address - 1), count = ARRAY_RANK(list, target, address) - first;
    if (instruction_at(code, address - INSTRUCTION_SIZE, previous) && falls_through(previous))
        return count == 0;
    return count == 1 && list->items && instruction_at(code, list->items[first].source, previous);
}

// Where a copying instruction takes its value from: a constant, or else the register in `slot`.
struct source {
    struct constant constant;
    unsigned slot;
};

static struct source immediate(const struct instruction *instruction, uint64_t value)
{
    return (struct source){{CONSTANT_IMMEDIATE, instruction->address, (uint32_t)value, 0}, SLOT_COUNT};
}

static struct source in_bank(const struct instruction *instruction, uint64_t bank, uint64_t offset)
{
    return (struct source){{CONSTANT_IN_BANK, instruction->address, (uint32_t)offset, (unsigned)bank},
                           SLOT_COUNT};
}

static struct source in_register(const struct instruction *instruction, unsigned slot, unsigned word)
{
    return slot == SLOT_COUNT ? immediate(instruction, 0)
                              : (struct source){.slot = MIN(slot + word, SLOT_COUNT)};
}

// The operand that the form describes: B of a move, or C of a multiplication by zero.
static struct source formed_operand(const struct instruction *instruction, unsigned register_field,
                                    unsigned word)
{
    switch (instruction->form) {
    case 1:
        return in_register(instruction, register_slot(instruction, register_field), word);
    case 2:
    case 4:
        return immediate(instruction, field(instruction, FIELD_B, 32));
    case 3:
    case 5:
        return in_bank(instruction, field(instruction, 54, 5), field(instruction, 38, 16));
    default:
        return in_register(instruction, uniform_slot(instruction, FIELD_B), word);
    }
}

// `word` counts from the instruction's first destination.
static struct source find_source(const struct instruction *instruction, unsigned word)
{
    const struct source unknown = {.slot = SLOT_COUNT};
    struct memory_operand operands[MOST_OPERANDS];
    unsigned form = instruction->form;
    bool adds_to_zero = register_slot(instruction, FIELD_A) == SLOT_COUNT && (form <= 3 || form == 7);
    switch (instruction->operation) {
    case OP_MOV:
    case OP_UMOV:
        return form == 2 ? immediate(instruction, field(instruction, FIELD_A + 32 * (word & 1), 32))
                         : formed_operand(instruction, FIELD_B, word);
    case OP_IMAD: // neither negated nor with a carry
        return adds_to_zero && !field(instruction, 74, 2) && (form <= 2 || !field(instruction, 63, 1))
                   ? formed_operand(instruction, FIELD_C, 0)
                   : unknown;
    case OP_HFMA2:
    case OP_HFMA2_MMA:
        return adds_to_zero && form == 2 ? formed_operand(instruction, FIELD_C, 0) : unknown;
    case OP_CS2R:
        return field(instruction, 72, 8) == ZERO_SPECIAL_REGISTER ? immediate(instruction, 0) : unknown;
    case OP_R2UR:
    case OP_R2UR_EARLY:
        return in_register(instruction, register_slot(instruction, FIELD_A), 0);
    default:
        if (instruction_operands(instruction, operands) && operands->space == SPACE_CONSTANT &&
            operands->base == SLOT_COUNT && operands->uniform == SLOT_COUNT && operands->size >= 4)
            return in_bank(instruction, operands->bank, (uint64_t)operands->offset + UINT64_C(4) * word);
        return unknown;
    }
}

struct constant constant_before(const struct code *code, uint64_t address, unsigned slot)
{
    jumps list = {0};
    struct source source = {.slot = find_jumps(code, &list) ? slot : SLOT_COUNT};
    struct instruction at = {.address = address};
    for (int step = 0;
         step < MOST_STEPS && source.slot < SLOT_COUNT && sole_predecessor(code, &list, at.address, &at);
         step++) {
        struct slot_set written = instruction_writes(&at);
        if (!slots_have(&written, source.slot))
            continue;
        if (at.family == FAMILY_UNKNOWN || !always_holds(instruction_guard(&at)))
            break;
        source = find_source(&at, source.slot % 256 - (unsigned)field(&at, FIELD_DESTINATION, 8));
    }
    free(list.items);
    return source.constant;
}
