// Instructions that hand a value on as it is.
#ifndef SASS_COPIES_H
#define SASS_COPIES_H

#include "sass/instruction.h"

static inline bool is_immediate(const struct operand *operand, uint64_t value)
{
    return operand->kind == OPERAND_IMMEDIATE && operand->value == value && !operand->inverted;
}

// It keeps the upper half of its destination, which holds nothing.
static inline bool moves_half_word(const struct instruction *instruction)
{
    return instruction->operation == OPERATION_PERMUTE && is_immediate(&instruction->sources[1], 0x7610);
}

// The source that an instruction hands on, or NULL.
static inline const struct operand *copied_source(const struct instruction *instruction)
{
    const struct operand *sources = instruction->sources;
    if (instruction->operation == OPERATION_MULTIPLY_ADD && !has_modifier(instruction, MODIFIER_CARRY) &&
        !has_modifier(instruction, MODIFIER_HIGH) && is_immediate(&sources[1], 0))
        return &sources[2];
    bool copies = instruction->operation == OPERATION_MOVE || instruction->operation == OPERATION_SHUFFLE ||
                  moves_half_word(instruction);
    return copies ? sources : NULL;
}

static inline bool reads_clock(const struct instruction *instruction)
{
    enum { SR_CLOCK = 0x50, SR_GLOBAL_TIMER_HIGH = 0x53 };
    const struct operand *source = instruction->sources;
    return source->kind == OPERAND_SPECIAL && source->value >= SR_CLOCK &&
           source->value <= SR_GLOBAL_TIMER_HIGH;
}

#endif
