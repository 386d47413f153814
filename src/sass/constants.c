#include "sass/constants.h"

#include "sass/paths.h"

enum { MOST_COPIES = 32, MOST_TO_DEFINITION = 512 };

static bool is_zero(const struct operand *operand)
{
    return operand->kind == OPERAND_IMMEDIATE && operand->value == 0;
}

// The operand that an instruction puts into its destination unchanged. False when it does anything else.
static bool find_copied(const struct instruction *instruction, struct operand *copied)
{
    const struct memory_operand *access = instruction->accesses;
    switch (instruction->operation) {
    case OPERATION_MOVE:
        *copied = instruction->sources[0];
        return true;
    case OPERATION_MULTIPLY_ADD:
        *copied = instruction->sources[2];
        return is_zero(&instruction->sources[0]) && !copied->negated &&
               !has_modifier(instruction, MODIFIER_CARRY) && !has_modifier(instruction, MODIFIER_HIGH);
    case OPERATION_LOAD:
        *copied = (struct operand){OPERAND_CONSTANT, .bank = (uint8_t)access->bank,
                                   .value = (uint64_t)access->offset};
        return access->space == SPACE_CONSTANT && access->base == SLOT_COUNT &&
               access->uniform == SLOT_COUNT && access->size >= 4;
    default:
        return false;
    }
}

struct constant constant_before(struct graph *graph, uint64_t address, unsigned slot)
{
    uint32_t number = graph_number(graph, address);
    for (int step = 0; number != NOWHERE && step < MOST_COPIES; step++) {
        struct definitions definitions = definitions_reaching(graph, number, slot, MOST_TO_DEFINITION);
        if (definitions.count != 1 || definitions.reaches_entry || definitions.gave_up)
            break;
        struct instruction instruction;
        struct operand copied;
        graph_decode(graph, number = definitions.instructions[0], &instruction);
        unsigned word = slot - instruction.destinations->slot;
        if (!always_holds(instruction.guard) || !find_copied(&instruction, &copied) ||
            word >= instruction.destinations->count)
            break;
        if (copied.kind == OPERAND_IMMEDIATE)
            return (struct constant){CONSTANT_IMMEDIATE, instruction.address,
                                     (uint32_t)(copied.value >> 32 * word)};
        if (copied.kind == OPERAND_CONSTANT)
            return (struct constant){CONSTANT_IN_BANK, instruction.address, (uint32_t)copied.value + 4 * word,
                                     copied.bank};
        if (copied.kind != OPERAND_REGISTER)
            break;
        slot = copied.slot + word;
    }
    return (struct constant){CONSTANT_UNKNOWN};
}
