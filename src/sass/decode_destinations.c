// The registers and predicates that an instruction may write.
#include "sass/encoding.h"

static unsigned one_or_two(bool wide)
{
    return wide ? 2 : 1;
}

// `access_size` is 0 when it is not known.
static unsigned result_registers(const struct reader *reader, unsigned access_size)
{
    static const unsigned tensor_memory_shapes[] = {2, 4, 1, 1};
    unsigned form = reader->form, access_registers = access_size ? (access_size + 3) / 4 : 4;
    bool has_wide_moves = reader->sm >= 100;
    switch ((enum result)reader->opcode->result) {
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
        return one_or_two(peek(reader, 73, 1));
    case RESULT_BY_BIT_74:
        return one_or_two(peek(reader, 74, 1));
    case RESULT_BY_BIT_80:
        return one_or_two(peek(reader, 80, 1));
    case RESULT_MOVE:
        return one_or_two(has_wide_moves && (form == 2 || peek(reader, 80, 1)));
    case RESULT_SELECT:
        return one_or_two(has_wide_moves &&
                          (reader->opcode->flags & UNIFORM_RESULT ? form == 2 || form == 6
                                                                  : form == 2 || form == 3 || form == 7));
    case RESULT_CONVERSION:
        return one_or_two(peek(reader, 75, 2) == 3);
    case RESULT_ACCESS:
        return access_registers;
    case RESULT_MATRIX_LOAD: // the 16-row and packed forms take twice as many
        return one_or_two(peek(reader, 79, 2)) << peek(reader, 72, 2);
    case RESULT_UNIFORM_LOAD: // it may unpack a texture header
        return peek(reader, 80, 2) ? 8 : access_registers;
    case RESULT_HALF_MATRIX:
        return peek(reader, 76, 1) ? 4 : 2;
    case RESULT_DOUBLE_MATRIX:
        return peek(reader, 76, 2) ? 8 : 4;
    case RESULT_GROUP_MATRIX:
        return ((unsigned)peek(reader, 53, 5) + 1) * 4;
    case RESULT_TENSOR_MEMORY:
        return tensor_memory_shapes[peek(reader, 81, 2)] << peek(reader, 83, 3);
    case RESULT_MBARRIER:
        return form == 2 ? 0 : 2;
    case RESULT_128:
        break;
    }
    return 128;
}

static bool writes_predicate(const struct reader *reader)
{
    unsigned flags = reader->opcode->flags;
    return flags & WRITES_P || (flags & WRITES_P_PAST_FORM_1 && reader->form > 1) ||
           (flags & WRITES_P_IN_FORM_2 && reader->form == 2) ||
           (flags & WRITES_P_BY_BIT_65 && peek(reader, 65, 1));
}

static void add(struct instruction *instruction, unsigned slot, unsigned count)
{
    bool is_predicate = slot >= SLOTS_PREDICATES;
    bool is_discarded = slot == SLOT_COUNT || (is_predicate && slot % 8 == TRUE_PREDICATE);
    instruction->destinations[instruction->destination_count++] = (struct operand){
        .kind = is_discarded   ? OPERAND_DISCARDED
                : is_predicate ? OPERAND_PREDICATE
                               : OPERAND_REGISTER,
        .slot = (uint16_t)slot,
        .count = (uint8_t)count,
    };
}

void decode_destinations(struct reader *reader, struct instruction *instruction)
{
    const struct opcode *opcode = reader->opcode;
    if (opcode->family == FAMILY_UNKNOWN || opcode->family == FAMILY_CALL) {
        add(instruction, SLOTS_REGISTERS, ZERO_REGISTER);
        add(instruction, SLOTS_UNIFORM_REGISTERS, ZERO_REGISTER);
        add(instruction, SLOTS_PREDICATES, TRUE_PREDICATE);
        add(instruction, SLOTS_UNIFORM_PREDICATES, TRUE_PREDICATE);
        return;
    }
    unsigned count = MIN(result_registers(reader, instruction->accesses->size), ZERO_REGISTER);
    if (opcode->result == RESULT_UNIFORM_LOAD && reader->form != 3 && reader->form != 4)
        add(instruction, SLOTS_UNIFORM_REGISTERS, ZERO_REGISTER); // 256 bits, to two places
    else if (count)
        add(instruction, take_register(reader, FIELD_DESTINATION, opcode->flags & UNIFORM_RESULT), count);
    if (opcode->result == RESULT_TWO_PAIRS || opcode->result == RESULT_TWO_QUADS)
        add(instruction, take_register(reader, FIELD_C, false), count);
    unsigned predicates = predicate_bank(opcode->flags & UNIFORM_PREDICATES);
    if (writes_predicate(reader))
        add(instruction, predicates + (unsigned)take(reader, 81, 3), 1);
    if ((opcode->flags & WRITES_PP) == WRITES_PP)
        add(instruction, predicates + (unsigned)take(reader, 84, 3), 1);
    if (opcode->flags & WRITES_ALL_P)
        add(instruction, predicates, TRUE_PREDICATE);
}
