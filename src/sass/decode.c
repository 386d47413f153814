// From 16 bytes to an instruction.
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

bool call_target(const struct instruction *call, unsigned sm, uint64_t *target)
{
    enum { FORM_IMMEDIATE = 4 };
    struct code code = {{(const uint8_t *)call->bits, INSTRUCTION_SIZE}, call->address, sm};
    struct reader reader = reader_at(&code, 0);
    *target = call->has_target ? call->target : relative_target(&reader, 0) - INSTRUCTION_SIZE;
    return reader.form == FORM_IMMEDIATE;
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

static struct reader plain_reader(const struct code *code, uint64_t offset)
{
    struct reader reader = {.sm = code->sm};
    memcpy(&reader.word, code->bytes.bytes + offset, INSTRUCTION_SIZE);
    unsigned number = (unsigned)take(&reader, 0, OPCODE_BITS);
    reader.form = (unsigned)take(&reader, OPCODE_BITS, FORM_BITS);
    reader.opcode = opcode_find(number, reader.form, code->sm);
    return reader;
}

// Compilers for sm_80 leave long loops by a guarded call over the branch back, from which nothing returns.
static const struct opcode loop_exit = {0x144, "CALL", FAMILY_BRANCH, RESULT_NONE, RELATIVE_TARGET};

static bool is_loop_exit(const struct code *code, uint64_t offset, const struct reader *call)
{
    if (call->opcode->code != loop_exit.code || peek(call, FIELD_GUARD, 4) == TRUE_PREDICATE ||
        peek(call, FIELD_PREDICATE, 4) != TRUE_PREDICATE ||
        relative_target(call, 0) != UINT64_C(2) * INSTRUCTION_SIZE ||
        !range_fits(offset, UINT64_C(2) * INSTRUCTION_SIZE, code->bytes.size))
        return false;
    struct reader next = plain_reader(code, offset + INSTRUCTION_SIZE);
    return next.opcode->family == FAMILY_BRANCH && !falls_through(&next);
}

struct reader reader_at(const struct code *code, uint64_t offset)
{
    struct reader reader = plain_reader(code, offset);
    if (is_loop_exit(code, offset, &reader))
        reader.opcode = &loop_exit;
    return reader;
}

struct reader decode_outline(const struct code *code, uint64_t offset, struct instruction *instruction)
{
    uint64_t address = code->address + offset;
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
    return reader;
}

bool instruction_at(const struct code *code, uint64_t address, struct instruction *instruction)
{
    uint64_t offset = address - code->address;
    if (!sm_is_decoded(code->sm) || offset % INSTRUCTION_SIZE ||
        !range_fits(offset, INSTRUCTION_SIZE, code->bytes.size))
        return false;
    struct reader reader = decode_outline(code, offset, instruction);
    decode_sources(&reader, instruction);
    if (reader.opcode == &loop_exit)
        instruction->operation = OPERATION_BRANCH;
    return true;
}
