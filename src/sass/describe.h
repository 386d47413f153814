// A decoded instruction and its parts, as text.
#ifndef SASS_DESCRIBE_H
#define SASS_DESCRIBE_H

#include "base/text.h"
#include "sass/instruction.h"

// Its name and modifiers, its memory operands, its sources, and after "->" what it may write.
void instruction_describe(struct text *text, const struct instruction *instruction, uint64_t function_start);
// "-R4", "UR6:UR7", "!P0", "c[0x0][0x210]"
void operand_spell(const struct operand *operand, struct text *text);
// "R2:R3 + UR4 + 0x10"
void address_spell(const struct memory_operand *operand, struct text *text);
// "!P0"
void condition_spell(struct condition condition, struct text *text);

#endif
