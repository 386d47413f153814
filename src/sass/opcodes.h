// The table of operations, for the files of this folder.
#ifndef SASS_OPCODES_H
#define SASS_OPCODES_H

#include "sass/instruction.h"

// How many registers the result takes.
enum result {
    RESULT_NONE,
    RESULT_1,
    RESULT_2,
    RESULT_4,
    RESULT_BY_BIT_73, // two if that bit is set
    RESULT_BY_BIT_74,
    RESULT_BY_BIT_80,
    RESULT_MOVE,
    RESULT_SELECT,
    RESULT_CONVERSION,
    RESULT_ACCESS, // as many as the memory access is wide
    RESULT_TWO_PAIRS,
    RESULT_TWO_QUADS,
    RESULT_HALF_MATRIX,
    RESULT_DOUBLE_MATRIX,
    RESULT_GROUP_MATRIX,
    RESULT_TENSOR_MEMORY,
    RESULT_MBARRIER,
    RESULT_128,
};

enum {
    WRITES_P = 1,  // the predicate in bits 81-83
    WRITES_PP = 3, // and the one in bits 84-86
    WRITES_ALL_P = 4,
    UNIFORM_RESULT = 8,
    UNIFORM_PREDICATES = 16,
    UNIFORM_GUARD = 32,
    UNIFORM = UNIFORM_RESULT | UNIFORM_PREDICATES | UNIFORM_GUARD,
};

struct opcode {
    uint16_t operation;
    char name[14];
    uint8_t family, result, flags;
    uint8_t first_sm, last_sm; // 0 for no limit
};

// NULL when it is unknown.
const struct opcode *opcode_find(unsigned operation, unsigned sm);

#endif
