#include "sass/access.h"

enum { BIT_WIDE_ADDRESS = 72, BIT_DESCRIPTOR = 76, BIT_PAIR = 90, FIELD_OFFSET = 40 };

static bool is_float_atomic(const struct instruction *instruction)
{
    unsigned operation = instruction->operation;
    return operation == OP_ATOM_FLOAT || operation == OP_ATOMG_FLOAT || operation == OP_RED_FLOAT;
}

// 0 when the encoding is not one that we know.
static unsigned access_size(const struct instruction *instruction)
{
    static const uint8_t plain[] = {1, 1, 2, 2, 4, 8, 16, 16};
    static const uint8_t early_atomic[] = {4, 4, 8, 4, 4, 8, 8, 0},
                         integer_atomic[] = {4, 4, 8, 8, 16, 0, 0, 0};
    static const uint8_t float_atomic[16] = {4, 8, 16, 4, 8, 16, 0, 0, 0, 4, 8, 16, 4, 8, 16, 8};
    uint64_t code = field(instruction, 73, 3);
    switch (instruction->operation) {
    case OP_LDG_256:
    case OP_STG_256:
        return 32;
    case OP_LDSM:
    case OP_STSM:
        return 16;
    case OP_LDGSTS:
        if (instruction->sm >= 100)
            return field(instruction, 74, 2) == 3 ? 0 : 4U << field(instruction, 74, 2);
        return code >= 4 && code < 7 ? plain[code] : 0;
    default:
        break;
    }
    if (instruction->family != FAMILY_ATOMIC)
        return plain[code];
    if (is_float_atomic(instruction))
        return field(instruction, 87, 1) ? 0 : float_atomic[field(instruction, 73, 4)];
    if (instruction->sm < 90 &&
        (instruction->operation == OP_ATOMS || instruction->operation == OP_ATOMS_CAS))
        code %= 4;
    else if (instruction->sm < 90)
        return early_atomic[code];
    return integer_atomic[code];
}

unsigned access_result_registers(const struct instruction *instruction)
{
    if (instruction->operation == OP_LDSM) // the 16-row and packed forms take twice as many
        return (field(instruction, 79, 2) ? 2U : 1U) << field(instruction, 72, 2);
    unsigned size = access_size(instruction);
    if (instruction->operation == OP_LDCU && field(instruction, 80, 2)) // it unpacks a texture header
        return 8;
    return size ? (size + 3) / 4 : 4;
}

bool load_is_strong(const struct instruction *instruction)
{
    enum { STRONG_ORDERS = 1 << 5 | 1 << 6 | 1 << 7 | 1 << 8 | 1 << 10 | 1 << 12 };
    if (instruction->operation != OP_LD && instruction->operation != OP_LDG)
        return false;
    return instruction->sm < 80 ? field(instruction, 80, 1) : STRONG_ORDERS >> field(instruction, 77, 4) & 1;
}

// Which bits say that the uniform register is a descriptor, and that the base is a pair.
static void find_flags(const struct instruction *instruction, unsigned *descriptor, unsigned *pair)
{
    unsigned operation = instruction->operation;
    bool late = instruction->sm >= 100;
    *descriptor = BIT_DESCRIPTOR;
    *pair = BIT_PAIR;
    if (operation == OP_RED || operation == OP_RED_FLOAT) {
        *descriptor = late ? 81 : 71;
    } else if (instruction->family == FAMILY_ATOMIC) {
        *descriptor = !late ? 71 : is_float_atomic(instruction) ? 90 : BIT_DESCRIPTOR;
        *pair = late ? 63 : 70;
    } else if (operation == OP_LDG_256 || operation == OP_STG_256) {
        *pair = 75;
    } else if (operation == OP_LDGSTS) {
        *pair = late ? 83 : 70;
    }
}

static unsigned uniform_field(const struct instruction *instruction)
{
    return instruction->family == FAMILY_LOAD ? FIELD_B : FIELD_C;
}

static void decode_wide(const struct instruction *instruction, enum space space,
                        struct memory_operand *operand)
{
    operand->space = space;
    if (!field(instruction, BIT_UNIFORM, 1)) {
        operand->base_is_pair = field(instruction, BIT_WIDE_ADDRESS, 1);
        if (instruction->operation == OP_LD || instruction->operation == OP_ST)
            operand->offset = signed_field(instruction, FIELD_B, 32);
        return;
    }
    unsigned descriptor, pair;
    find_flags(instruction, &descriptor, &pair);
    if (pair == 63)
        operand->offset = signed_field(instruction, FIELD_OFFSET, 23);
    operand->base_is_pair = field(instruction, pair, 1);
    // A descriptor says how to access memory, not where.
    if (instruction->sm < 80 || !field(instruction, descriptor, 1)) {
        operand->uniform = uniform_slot(instruction, uniform_field(instruction));
        operand->uniform_is_pair =
            field(instruction, BIT_WIDE_ADDRESS, 1) || pair == 75 || instruction->operation == OP_LDGSTS;
    }
}

static void decode_narrow(const struct instruction *instruction, enum space space,
                          struct memory_operand *operand)
{
    static const unsigned scales[] = {1, 4, 8, 16};
    operand->space = space;
    bool has_descriptor =
        space == SPACE_LOCAL && instruction->sm >= 80 && field(instruction, BIT_DESCRIPTOR, 1);
    if (field(instruction, BIT_UNIFORM, 1) && !has_descriptor)
        operand->uniform = uniform_slot(instruction, uniform_field(instruction));
    if (operand->base == SLOT_COUNT && !field(instruction, BIT_UNIFORM, 1))
        operand->offset = (int64_t)field(instruction, FIELD_OFFSET, 24);
    if (instruction->operation == OP_LDSM || instruction->operation == OP_STSM) // eight rows a matrix
        operand->lanes =
            UINT32_MAX >> (32 - MIN((field(instruction, 79, 1) ? 16U : 8U) << field(instruction, 72, 2), 32));
    else if (space == SPACE_SHARED)
        operand->scale = scales[field(instruction, 78, 2)];
}

static bool decode_constant(const struct instruction *instruction, struct memory_operand *operand)
{
    unsigned operation = instruction->operation;
    operand->space = SPACE_CONSTANT;
    operand->bank = (unsigned)field(instruction, 54, 5);
    operand->offset =
        operation == OP_LDCU ? signed_field(instruction, 37, 17) : signed_field(instruction, 38, 16);
    if (operation != OP_LDC)
        operand->base = SLOT_COUNT;
    if (operation == OP_LDCU || operation == OP_ULDC_INDEXED)
        operand->uniform = uniform_slot(instruction, FIELD_A);
    if (operand->base == SLOT_COUNT && operand->uniform == SLOT_COUNT && operation != OP_LDCU)
        operand->offset &= UINT16_MAX;
    // The other forms take the bank from a register.
    if (operation == OP_LDCU)
        return instruction->form == 3;
    return operation == OP_ULDC_INDEXED || (instruction->form == 5 && !field(instruction, BIT_UNIFORM, 1) &&
                                            (operation != OP_LDC || !field(instruction, 78, 2)));
}

// The second predicate of a load is stored inverted, so that zero means always.
static struct condition load_condition(const struct instruction *instruction, unsigned first)
{
    return (struct condition){SLOTS_PREDICATES + TRUE_PREDICATE - (unsigned)field(instruction, first, 3),
                              field(instruction, first + 3, 1)};
}

static void decode_copy(const struct instruction *instruction, struct memory_operand *from,
                        struct memory_operand *to)
{
    enum { FORM_UNIFORM_DESTINATION = 6 };
    *to = *from;
    to->kind = ACCESS_WRITE;
    to->space = SPACE_SHARED;
    to->base = register_slot(instruction, FIELD_DESTINATION);
    to->offset = signed_field(instruction, 44, 20);
    decode_wide(instruction, SPACE_GLOBAL, from);
    if (instruction->form == FORM_UNIFORM_DESTINATION) {
        to->uniform = uniform_slot(instruction, FIELD_C);
        from->uniform = SLOT_COUNT;
    }
    from->kind = ACCESS_READ;
    from->offset = signed_field(instruction, FIELD_B, 12);
    from->condition =
        (struct condition){SLOTS_PREDICATES + (unsigned)field(instruction, 87, 3), field(instruction, 90, 1)};
    from->low_bits_are_count = field(instruction, 82, 1);
}

unsigned instruction_operands(const struct instruction *instruction,
                              struct memory_operand operands[MOST_OPERANDS])
{
    enum family family = instruction->family;
    struct memory_operand *operand = operands;
    *operand = (struct memory_operand){
        .kind = family == FAMILY_LOAD    ? ACCESS_READ
                : family == FAMILY_STORE ? ACCESS_WRITE
                                         : ACCESS_ATOMIC,
        .size = access_size(instruction),
        .base = register_slot(instruction, FIELD_A),
        .uniform = SLOT_COUNT,
        .scale = 1,
        .offset = signed_field(instruction, FIELD_OFFSET, 24),
        .condition = {SLOTS_PREDICATES + TRUE_PREDICATE, false},
        .lanes = UINT32_MAX,
    };
    if (family == FAMILY_UNKNOWN || operand->size == 0)
        return 0;
    switch (instruction->operation) {
    case OP_LD:
    case OP_LDG:
        operand->condition = load_condition(instruction, FIELD_C);
        decode_wide(instruction, instruction->operation == OP_LD ? SPACE_GENERIC : SPACE_GLOBAL, operand);
        return 1;
    case OP_ST:
    case OP_ATOM:
    case OP_ATOM_CAS:
    case OP_ATOM_FLOAT:
        decode_wide(instruction, SPACE_GENERIC, operand);
        return 1;
    case OP_STG:
    case OP_ATOMG:
    case OP_ATOMG_CAS:
    case OP_ATOMG_FLOAT:
    case OP_RED:
    case OP_RED_FLOAT:
        decode_wide(instruction, SPACE_GLOBAL, operand);
        return 1;
    case OP_LDG_256:
    case OP_STG_256:
        if (family == FAMILY_LOAD)
            operand->condition = load_condition(instruction, 87);
        decode_wide(instruction, SPACE_GLOBAL, operand);
        operand->offset = signed_field(instruction, FIELD_OFFSET, family == FAMILY_LOAD ? 17 : 19) * 32;
        return 1;
    case OP_LDL:
    case OP_STL:
        decode_narrow(instruction, SPACE_LOCAL, operand);
        return 1;
    case OP_LDS:
    case OP_STS:
    case OP_LDSM:
    case OP_STSM:
    case OP_ATOMS:
    case OP_ATOMS_CAS:
        decode_narrow(instruction, SPACE_SHARED, operand);
        return 1;
    case OP_LDC:
    case OP_LDCU:
    case OP_ULDC:
    case OP_ULDC_INDEXED:
        return decode_constant(instruction, operand);
    case OP_LDGSTS:
        decode_copy(instruction, operand, operand + 1);
        return 2;
    default:
        return 0;
    }
}

struct slot_set operand_slots(const struct memory_operand *operand)
{
    struct slot_set set = {0};
    slots_add(&set, operand->base, operand->base_is_pair ? 2 : 1);
    slots_add(&set, operand->uniform, operand->uniform_is_pair ? 2 : 1);
    return set;
}

static void spell_register(unsigned slot, bool is_pair, struct text *text)
{
    text_add(text, slot_name(slot).text);
    if (is_pair)
        text_printf(text, ":%s", slot_name(slot + 1).text);
}

void operand_spell(const struct memory_operand *operand, struct text *text)
{
    size_t start = text->length;
    if (operand->base < SLOT_COUNT)
        spell_register(operand->base, operand->base_is_pair, text);
    if (operand->base < SLOT_COUNT && operand->scale > 1)
        text_printf(text, " * %u", operand->scale);
    if (operand->uniform < SLOT_COUNT) {
        text_add(text, text->length > start ? " + " : "");
        spell_register(operand->uniform, operand->uniform_is_pair, text);
    }
    bool alone = text->length == start;
    if (operand->offset || alone)
        text_printf(text, "%s0x%" PRIx64, operand->offset < 0 ? (alone ? "-" : " - ") : (alone ? "" : " + "),
                    (uint64_t)imaxabs(operand->offset));
}

const char *access_kind_name(enum access_kind kind)
{
    static const char *const names[] = {"read", "write", "atomic"};
    return names[kind];
}
