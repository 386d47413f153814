// The memory operands of an instruction.
#include "sass/encoding.h"

enum { BIT_WIDE_ADDRESS = 72, FIELD_SIZE = 73, FIELD_OFFSET = 40 };

// 0 when the encoding is not one that we know.
static unsigned access_size(const struct reader *reader)
{
    static const uint8_t plain[] = {1, 1, 2, 2, 4, 8, 16, 16};
    static const uint8_t early_atomic[] = {4, 4, 8, 4, 4, 8, 8, 0}, integer_atomic[8] = {4, 4, 8, 8, 16};
    static const uint8_t float_atomic[] = {4, 8, 16, 4, 8, 16, 0, 0, 0, 4, 8, 16, 4, 8, 16, 8};
    static const uint8_t byte_floats[16] = {0, 4, 8, 16, 4, 8, 16};
    uint64_t code = peek(reader, FIELD_SIZE, 3);
    switch (reader->opcode->addressing->size) {
    case SIZE_8:
        return 8;
    case SIZE_16:
        return 16;
    case SIZE_32:
        return 32;
    case SIZE_128:
        return 128;
    case SIZE_COPY:
        if (reader->sm >= 100)
            return code / 2 == 3 ? 0 : 4U << code / 2;
        return code >= 4 && code < 7 ? plain[code] : 0;
    case SIZE_ATOMIC:
        return (reader->sm < 90 ? early_atomic : integer_atomic)[code];
    case SIZE_SHARED_ATOMIC:
        return integer_atomic[reader->sm < 90 ? code % 4 : code];
    case SIZE_FLOAT_ATOMIC:
        if (!peek(reader, 87, 1))
            return float_atomic[peek(reader, FIELD_SIZE, 4)];
        return reader->opcode->addressing->role == ROLE_MULTIMEM ? byte_floats[peek(reader, FIELD_SIZE, 4)]
                                                                 : 0;
    case SIZE_REMOTE: // a reduction has types, and a store widths
        return code >= 4 ? plain[code] : code == 2 ? 8 : 4;
    case SIZE_PLAIN:
        break;
    }
    return plain[code];
}

static bool is_strong(const struct reader *reader)
{
    enum { STRONG_ORDERS = 1 << 5 | 1 << 6 | 1 << 7 | 1 << 8 | 1 << 10 | 1 << 12 };
    return reader->sm < 80 ? peek(reader, 80, 1) : STRONG_ORDERS >> peek(reader, 77, 4) & 1;
}

static bool is_read_only(const struct reader *reader)
{
    enum { ORDER_CONSTANT = 4 };
    return reader->sm < 80 ? peek(reader, 79, 2) == 0 : peek(reader, 77, 4) == ORDER_CONSTANT;
}

// A descriptor says how to access memory, not where.
static bool take_uniform(struct reader *reader, struct memory_operand *operand)
{
    unsigned descriptor = reader->opcode->addressing->descriptor[reader->sm >= 100];
    bool is_in_b = reader->opcode->family == FAMILY_LOAD && operand->role == ROLE_DATA;
    unsigned slot = take_register(reader, is_in_b ? FIELD_B : FIELD_C, true);
    if (descriptor && reader->sm >= 80 && take(reader, descriptor, 1))
        return false;
    operand->uniform = slot;
    return true;
}

static void decode_wide(struct reader *reader, struct memory_operand *operand)
{
    const struct addressing *addressing = reader->opcode->addressing;
    unsigned pair = addressing->pair[reader->sm >= 100];
    bool has_uniform = take(reader, BIT_UNIFORM, 1), is_wide = take(reader, BIT_WIDE_ADDRESS, 1);
    operand->base_is_pair = has_uniform ? take(reader, pair, 1) : is_wide;
    if (has_uniform && take_uniform(reader, operand))
        operand->uniform_is_pair = is_wide || addressing->size == SIZE_32 || addressing->size == SIZE_COPY;
    if (addressing->offset_bits)
        operand->offset = take_signed(reader, FIELD_OFFSET, addressing->offset_bits) * operand->size;
    else if (addressing->has_long_offset && !has_uniform)
        operand->offset = take_signed(reader, FIELD_B, 32);
    else
        operand->offset = take_signed(reader, FIELD_OFFSET, has_uniform && pair == 63 ? 23 : 24);
    if (addressing->condition) { // stored inverted, so that zero means always
        operand->condition = take_condition(reader, addressing->condition, false);
        operand->condition.slot ^= TRUE_PREDICATE;
    }
    operand->is_strong = addressing->has_order && is_strong(reader);
    operand->is_read_only = addressing->has_order && is_read_only(reader);
}

static void decode_narrow(struct reader *reader, struct memory_operand *operand)
{
    static const unsigned scales[] = {1, 4, 8, 16};
    operand->offset = take_signed(reader, FIELD_OFFSET, 24);
    if (take(reader, BIT_UNIFORM, 1))
        take_uniform(reader, operand);
    else if (operand->base == SLOT_COUNT)
        operand->offset = (int64_t)peek(reader, FIELD_OFFSET, 24);
    if (reader->opcode->addressing->style == ADDRESS_MATRIX) // eight rows a matrix
        operand->lanes =
            UINT32_MAX >> (32 - MIN((peek(reader, 79, 1) ? 16U : 8U) << take(reader, 72, 2), 32));
    else if (operand->space == SPACE_SHARED)
        operand->scale = scales[take(reader, 78, 2)];
}

// False for the forms that take the bank from a register.
static bool decode_constant(struct reader *reader, struct memory_operand *operand)
{
    const struct addressing *addressing = reader->opcode->addressing;
    bool is_uniform = reader->opcode->flags & UNIFORM_SOURCES;
    operand->bank = (unsigned)take(reader, 54, 5);
    operand->offset = take_signed(reader, 54 - addressing->offset_bits, addressing->offset_bits);
    if (is_uniform)
        operand->base = SLOT_COUNT;
    if (addressing->has_uniform_index)
        operand->uniform = take_register(reader, FIELD_A, true);
    if (operand->base == SLOT_COUNT && operand->uniform == SLOT_COUNT && addressing->offset_bits == 16)
        operand->offset &= UINT16_MAX;
    return addressing->forms >> reader->form & 1 &&
           (!take(reader, BIT_UNIFORM, 1) || addressing->has_uniform_index) &&
           (is_uniform || !take(reader, 78, 2));
}

static void decode_copy(struct reader *reader, struct memory_operand *from, struct memory_operand *to)
{
    enum { FORM_UNIFORM_DESTINATION = 6 };
    *to = *from;
    to->kind = ACCESS_WRITE;
    to->space = SPACE_SHARED;
    to->base = take_register(reader, FIELD_DESTINATION, false);
    to->offset = take_signed(reader, 44, 20);
    decode_wide(reader, from);
    if (reader->form == FORM_UNIFORM_DESTINATION) {
        to->uniform = take_register(reader, FIELD_C, true);
        from->uniform = SLOT_COUNT;
    }
    from->offset = take_signed(reader, FIELD_B, 12);
    from->condition = take_condition(reader, FIELD_PREDICATE, false);
    from->low_bits_are_count = take(reader, 82, 1);
}

// The functions from here on return the number of accesses: 0 for a variant that has none, or that we do not
// know.
static unsigned decode_mbarrier(struct reader *reader, struct memory_operand *operand)
{
    enum { FORM_TEST_OR_EXCHANGE = 2 };
    bool is_uniform = reader->opcode->flags & UNIFORM_SOURCES;
    operand->kind = reader->form != FORM_TEST_OR_EXCHANGE ? ACCESS_ATOMIC
                    : is_uniform                          ? ACCESS_WRITE
                                                          : ACCESS_READ;
    operand->offset = take_signed(reader, FIELD_OFFSET, 24);
    operand->uniform = take_register(reader, is_uniform ? FIELD_A : FIELD_C, true);
    if (is_uniform)
        operand->base = SLOT_COUNT;
    return take(reader, BIT_UNIFORM, 1);
}

static unsigned slot_after(unsigned slot)
{
    return slot == SLOT_COUNT ? slot : slot + 1;
}

// The register after that of the destination names it.
static struct memory_operand mbarrier_beside(struct memory_operand to)
{
    to.kind = ACCESS_ATOMIC;
    to.role = ROLE_MBARRIER;
    to.size = 8;
    to.base = slot_after(to.base);
    to.uniform = slot_after(to.uniform);
    return to;
}

// Compilers give it no offset and no uniform register, so nothing shows which address those would move.
static unsigned decode_remote(struct reader *reader, struct memory_operand *operands)
{
    bool is_store = peek(reader, FIELD_SIZE, 3) >= 4;
    operands[0].kind = is_store ? ACCESS_WRITE : ACCESS_ATOMIC;
    operands[1] = mbarrier_beside(operands[0]);
    return take(reader, is_store ? 90 : BIT_WIDE_ADDRESS, 1) && take(reader, BIT_UNIFORM, 1) &&
                   take_register(reader, FIELD_C, true) == SLOT_COUNT && !take(reader, FIELD_OFFSET, 24)
               ? 2
               : 0;
}

static void take_side(struct reader *reader, struct memory_operand *operand, unsigned field, enum space space)
{
    operand->space = space;
    operand->base = SLOT_COUNT;
    operand->uniform = take_register(reader, field, true);
    operand->uniform_is_pair = space != SPACE_SHARED;
}

static unsigned decode_bulk(struct reader *reader, struct memory_operand *operands)
{
    bool is_to_shared = take(reader, 73, 1);
    take_side(reader, &operands[0], FIELD_A, take(reader, 74, 1) ? SPACE_SHARED : SPACE_GLOBAL);
    operands[1] = operands[0];
    operands[1].kind = ACCESS_WRITE;
    take_side(reader, &operands[1], FIELD_B, is_to_shared ? SPACE_SHARED : SPACE_GLOBAL);
    if (is_to_shared)
        operands[2] = mbarrier_beside(operands[1]);
    return 2 + is_to_shared;
}

// A prefetch has only the first.
static unsigned decode_tensor(struct reader *reader, struct memory_operand *operands)
{
    enum address_style style = reader->opcode->addressing->style;
    take_side(reader, &operands[0], FIELD_A, operands[0].space);
    if (style != ADDRESS_TENSOR_LOAD && style != ADDRESS_TENSOR_STORE)
        return take(reader, BIT_UNIFORM, 1);
    operands[1] = operands[0];
    operands[1].role = ROLE_TILE;
    operands[1].size = 16;
    take_side(reader, &operands[1], FIELD_B, SPACE_SHARED);
    if (style == ADDRESS_TENSOR_STORE)
        return 2;
    operands[1].kind = ACCESS_WRITE;
    operands[2] = mbarrier_beside(operands[1]);
    return 3;
}

void decode_accesses(struct reader *reader, struct instruction *instruction)
{
    const struct addressing *addressing = reader->opcode->addressing;
    if (!addressing)
        return;
    struct memory_operand *operand = instruction->accesses;
    *operand = (struct memory_operand){
        .kind = instruction->family == FAMILY_ATOMIC  ? ACCESS_ATOMIC
                : instruction->family == FAMILY_STORE ? ACCESS_WRITE
                                                      : ACCESS_READ,
        .role = addressing->role,
        .space = addressing->space,
        .size = access_size(reader),
        .base = take_register(reader, FIELD_A, false),
        .uniform = SLOT_COUNT,
        .scale = 1,
        .condition = {SLOTS_PREDICATES + TRUE_PREDICATE, false},
        .lanes = UINT32_MAX,
    };
    if (operand->size == 0)
        return;
    instruction->access_count = 1;
    switch (addressing->style) {
    case ADDRESS_WIDE:
        decode_wide(reader, operand);
        break;
    case ADDRESS_NARROW:
    case ADDRESS_MATRIX:
        decode_narrow(reader, operand);
        break;
    case ADDRESS_CONSTANT:
        instruction->access_count = decode_constant(reader, operand);
        break;
    case ADDRESS_COPY:
        decode_copy(reader, operand, operand + 1);
        instruction->access_count = 2;
        break;
    case ADDRESS_MBARRIER:
        instruction->access_count = decode_mbarrier(reader, operand);
        break;
    case ADDRESS_REMOTE:
        instruction->access_count = decode_remote(reader, operand);
        break;
    case ADDRESS_BULK:
        instruction->access_count = decode_bulk(reader, operand);
        break;
    case ADDRESS_BULK_PREFETCH:
    case ADDRESS_TENSOR_MAP:
    case ADDRESS_TENSOR_LOAD:
    case ADDRESS_TENSOR_STORE:
        instruction->access_count = decode_tensor(reader, operand);
        break;
    }
}
