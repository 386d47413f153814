#include "sass/encoding.h"

bool sm_is_decoded(unsigned sm)
{
    return sm >= 75 && sm <= 121;
}

static uint64_t relative_target(const struct reader *reader, uint64_t address)
{
    uint64_t words;
    if (reader->opcode->family == FAMILY_CONTROL)
        words = (uint64_t)sign_extend(peek(reader, 34, 30), 30);
    else if (reader->sm < 90)
        words = (uint64_t)sign_extend(peek(reader, 34, 48), 48);
    else
        words = (uint64_t)sign_extend(peek(reader, 34, 48), 48) << 8 | peek(reader, 16, 8);
    return address + INSTRUCTION_SIZE + words * 4;
}

static bool falls_through(const struct reader *reader)
{
    enum { FORM_PLAIN = 4 };
    enum family family = reader->opcode->family;
    // Besides its guard, a jump has a second predicate, and may depend on whether the warp has diverged.
    return !is_jump(family) || peek(reader, FIELD_GUARD, 4) != TRUE_PREDICATE ||
           peek(reader, FIELD_PREDICATE, 4) != TRUE_PREDICATE ||
           (family == FAMILY_BRANCH && (reader->form != FORM_PLAIN || peek(reader, 32, 2)));
}

struct steering decode_steering(const struct reader *reader, uint64_t address)
{
    bool has_target = reader->opcode->flags & RELATIVE_TARGET;
    return (struct steering){has_target ? relative_target(reader, address) : 0, has_target,
                             falls_through(reader)};
}

static bool waits(const struct reader *reader)
{
    enum { BAR_ARRIVE = 1, FORM_CLUSTER_WAIT = 6, FORM_PHASE_CHECK = 2 };
    switch (reader->opcode->family) {
    case FAMILY_BLOCK_BARRIER:
        return peek(reader, 77, 2) != BAR_ARRIVE;
    case FAMILY_CLUSTER_BARRIER:
        return reader->form == FORM_CLUSTER_WAIT;
    case FAMILY_MBARRIER:
        return reader->opcode->result == RESULT_MBARRIER && reader->form == FORM_PHASE_CHECK;
    default:
        return false;
    }
}

struct reader reader_at(const struct code *code, uint64_t offset)
{
    struct reader reader = {.sm = code->sm};
    memcpy(&reader.word, code->bytes.bytes + offset, INSTRUCTION_SIZE);
    unsigned number = (unsigned)take(&reader, 0, OPCODE_BITS);
    reader.form = (unsigned)take(&reader, OPCODE_BITS, FORM_BITS);
    reader.opcode = opcode_find(number, reader.form, code->sm);
    return reader;
}

bool instruction_at(const struct code *code, uint64_t address, struct instruction *instruction)
{
    uint64_t offset = address - code->address;
    if (!sm_is_decoded(code->sm) || offset % INSTRUCTION_SIZE ||
        !range_fits(offset, INSTRUCTION_SIZE, code->bytes.size))
        return false;
    struct reader reader = reader_at(code, offset);
    const struct opcode *opcode = reader.opcode;
    struct steering steering = decode_steering(&reader, address);
    *instruction = (struct instruction){
        .address = address,
        .bits = {peek(&reader, 0, 64), peek(&reader, 64, 64)},
        .name = opcode->name,
        .family = opcode->family,
        .guard = take_condition(&reader, FIELD_GUARD, opcode->flags & UNIFORM_SOURCES),
        .target = steering.target,
        .has_target = steering.has_target,
        .falls_through = steering.falls_through,
        .waits = waits(&reader),
    };
    decode_accesses(&reader, instruction);
    decode_destinations(&reader, instruction);
    decode_sources(&reader, instruction);
    return true;
}

struct slot_set instruction_writes(const struct instruction *instruction)
{
    struct slot_set set = {0};
    for (unsigned i = 0; i < instruction->destination_count; i++)
        slots_add(&set, instruction->destinations[i].slot, instruction->destinations[i].count);
    return set;
}

struct slot_set address_slots(const struct memory_operand *operand)
{
    struct slot_set set = {0};
    slots_add(&set, operand->base, operand->base_is_pair ? 2 : 1);
    slots_add(&set, operand->uniform, operand->uniform_is_pair ? 2 : 1);
    return set;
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

const char *modifier_name(enum modifier modifier)
{
    static const char *const names[MODIFIER_COUNT] = {
        [MODIFIER_LT] = "LT",
        [MODIFIER_EQ] = "EQ",
        [MODIFIER_LE] = "LE",
        [MODIFIER_GT] = "GT",
        [MODIFIER_NE] = "NE",
        [MODIFIER_GE] = "GE",
        [MODIFIER_FALSE] = "F",
        [MODIFIER_TRUE] = "T",
        [MODIFIER_LEFT] = "L",
        [MODIFIER_RIGHT] = "R",
        [MODIFIER_WRAP] = "W",
        [MODIFIER_ADD] = "ADD",
        [MODIFIER_MIN] = "MIN",
        [MODIFIER_MAX] = "MAX",
        [MODIFIER_INC] = "INC",
        [MODIFIER_DEC] = "DEC",
        [MODIFIER_EXCHANGE] = "EXCH",
        [MODIFIER_COMPARE_AND_SWAP] = "CAS",
        [MODIFIER_AND] = "AND",
        [MODIFIER_OR] = "OR",
        [MODIFIER_XOR] = "XOR",
        [MODIFIER_ALL] = "ALL",
        [MODIFIER_ANY] = "ANY",
        [MODIFIER_INDEX] = "IDX",
        [MODIFIER_UP] = "UP",
        [MODIFIER_DOWN] = "DOWN",
        [MODIFIER_BUTTERFLY] = "BFLY",
        [MODIFIER_BYTE_1] = "B1",
        [MODIFIER_BYTE_2] = "B2",
        [MODIFIER_BYTE_3] = "B3",
        [MODIFIER_FROM_TOP] = "SH",
        [MODIFIER_SIGNED] = "S",
        [MODIFIER_FLOAT] = "F",
        [MODIFIER_64] = "64",
        [MODIFIER_HIGH] = "HI",
        [MODIFIER_CARRY] = "X",
        [MODIFIER_SIGN_EXTEND] = "SX32",
    };
    return names[modifier];
}

const char *access_kind_name(enum access_kind kind)
{
    static const char *const names[] = {"read", "write", "atomic"};
    return names[kind];
}
