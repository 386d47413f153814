// What the decoder knows of an instruction, as a line of text.
#ifndef SASS_DESCRIBE_H
#define SASS_DESCRIBE_H

#include "base/text.h"
#include "sass/instruction.h"

// Its operation, its memory operands, and after "->" what it may write.
void instruction_describe(struct text *text, const struct instruction *instruction, uint64_t function_start);

#endif
