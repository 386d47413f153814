// The registers and predicates that an instruction may write.
#include "sass/access.h"
#include "sass/opcodes.h"

static unsigned one_or_two(bool wide)
{
    return wide ? 2 : 1;
}

static unsigned result_registers(const struct instruction *instruction)
{
    static const unsigned tensor_memory_shapes[] = {2, 4, 1, 1};
    unsigned form = instruction->form;
    bool has_wide_moves = instruction->sm >= 100;
    switch ((enum result)instruction->opcode->result) {
    case RESULT_NONE:
        return 0;
    case RESULT_1:
        return 1;
    case RESULT_2:
    case RESULT_TWO_PAIRS:
        return 2;
    case RESULT_4:
    case RESULT_TWO_QUADS:
        return 4;
    case RESULT_BY_BIT_73:
        return one_or_two(field(instruction, 73, 1));
    case RESULT_BY_BIT_74:
        return one_or_two(field(instruction, 74, 1));
    case RESULT_BY_BIT_80:
        return one_or_two(field(instruction, 80, 1));
    case RESULT_MOVE:
        return one_or_two(has_wide_moves && (form == 2 || field(instruction, 80, 1)));
    case RESULT_SELECT:
        return one_or_two(has_wide_moves && (instruction->opcode->flags & UNIFORM_RESULT
                                                 ? form == 2 || form == 6
                                                 : form == 2 || form == 3 || form == 7));
    case RESULT_CONVERSION:
        return one_or_two(field(instruction, 75, 2) == 3);
    case RESULT_ACCESS:
        return access_result_registers(instruction);
    case RESULT_HALF_MATRIX:
        return field(instruction, 76, 1) ? 4 : 2;
    case RESULT_DOUBLE_MATRIX:
        return field(instruction, 76, 2) ? 8 : 4;
    case RESULT_GROUP_MATRIX:
        return ((unsigned)field(instruction, 53, 5) + 1) * 4;
    case RESULT_TENSOR_MEMORY:
        return tensor_memory_shapes[field(instruction, 81, 2)] << field(instruction, 83, 3);
    case RESULT_MBARRIER:
        return form == 2 ? 0 : 2;
    case RESULT_128:
        break;
    }
    return 128;
}

struct slot_set instruction_writes(const struct instruction *instruction)
{
    struct slot_set set = {0};
    const struct opcode *opcode = instruction->opcode;
    if (!opcode || opcode->family == FAMILY_CALL) {
        slots_add(&set, SLOTS_REGISTERS, ZERO_REGISTER);
        slots_add(&set, SLOTS_UNIFORM_REGISTERS, ZERO_REGISTER);
        slots_add(&set, SLOTS_PREDICATES, TRUE_PREDICATE);
        slots_add(&set, SLOTS_UNIFORM_PREDICATES, TRUE_PREDICATE);
        return set;
    }
    unsigned count = result_registers(instruction);
    slots_add(&set,
              (opcode->flags & UNIFORM_RESULT ? uniform_slot : register_slot)(instruction, FIELD_DESTINATION),
              count);
    if (opcode->result == RESULT_TWO_PAIRS || opcode->result == RESULT_TWO_QUADS)
        slots_add(&set, register_slot(instruction, FIELD_C), count);
    if (instruction->operation == OP_LDCU && instruction->form != 3 &&
        instruction->form != 4) // 256 bits, to two places
        slots_add(&set, SLOTS_UNIFORM_REGISTERS, ZERO_REGISTER);
    unsigned predicates = opcode->flags & UNIFORM_PREDICATES ? SLOTS_UNIFORM_PREDICATES : SLOTS_PREDICATES;
    if (opcode->flags & WRITES_P)
        slots_add(&set, predicates + (unsigned)field(instruction, 81, 3), 1);
    if ((opcode->flags & WRITES_PP) == WRITES_PP)
        slots_add(&set, predicates + (unsigned)field(instruction, 84, 3), 1);
    if (opcode->flags & WRITES_ALL_P)
        slots_add(&set, predicates, TRUE_PREDICATE);
    return set;
}
