// The operation, modifiers and sources of an instruction, from the first of its opcode's layouts that fits.
#include "sass/encoding.h"

enum {
    FIELD_SCHEDULE = 105, // from here on, bits say when it runs, and nothing of what it does
    ZERO_SPECIAL_REGISTER = 255,
};

// An attempt to read an instruction by one layout.
struct attempt {
    struct reader reader;
    struct instruction *instruction;
    bool fits;
};

static void take_modifiers(struct attempt *attempt, const struct modifier_field *field)
{
    for (; field && (field->modifier || field->count); field++) {
        bool applies = peek(&attempt->reader, field->first, field->count) == field->value;
        if (applies || field->count == 1)
            take(&attempt->reader, field->first, field->count);
        if (applies && field->modifier)
            attempt->instruction->modifiers |= UINT64_C(1) << field->modifier;
    }
}

static struct operand number(uint64_t value)
{
    return (struct operand){.kind = OPERAND_IMMEDIATE, .count = 1, .value = value};
}

static struct operand registers(struct reader *reader, unsigned first, bool is_uniform)
{
    unsigned slot = take_register(reader, first, is_uniform);
    return slot == SLOT_COUNT ? number(0) : (struct operand){OPERAND_REGISTER, (uint16_t)slot, 1};
}

static struct operand predicate(struct reader *reader, unsigned first, bool is_uniform)
{
    struct condition condition = take_condition(reader, first, is_uniform);
    return (struct operand){OPERAND_PREDICATE, (uint16_t)condition.slot, 1, .inverted = condition.negated};
}

// Operands A, B and C. Bits 32-63 hold B, or in some forms C, and then B moves to C's place.
static struct operand formed(struct attempt *attempt, const struct source_field *field, bool is_pair)
{
    enum { REGISTER, IMMEDIATE, CONSTANT, UNIFORM_REGISTER };
    static const struct {
        uint8_t holds, source;
    } forms[] = {
        [1] = {REGISTER, SOURCE_B},        [2] = {IMMEDIATE, SOURCE_C}, [3] = {CONSTANT, SOURCE_C},
        [4] = {IMMEDIATE, SOURCE_B},       [5] = {CONSTANT, SOURCE_B},  [6] = {UNIFORM_REGISTER, SOURCE_B},
        [7] = {UNIFORM_REGISTER, SOURCE_C}};
    struct reader *reader = &attempt->reader;
    bool is_uniform = reader->opcode->flags & UNIFORM_SOURCES;
    unsigned sign_bit = 63, holds = forms[reader->form].holds;
    struct operand operand;
    if (field->kind != forms[reader->form].source) {
        operand = registers(reader, field->kind == SOURCE_A ? FIELD_A : FIELD_C, is_uniform);
        sign_bit = field->kind == SOURCE_A ? 72 : 75;
    } else if (holds == IMMEDIATE && field->flags & FLOATING) {
        return number(take(reader, FIELD_B, 32) << (is_pair ? 32 : 0));
    } else if (holds == IMMEDIATE) {
        operand = number(is_pair ? (uint64_t)take_signed(reader, FIELD_B, 32) : take(reader, FIELD_B, 32));
        attempt->fits &= operand.value <= UINT32_MAX || field->flags & SIGNED_IMMEDIATE;
        return operand;
    } else if (holds == CONSTANT) {
        operand = (struct operand){OPERAND_CONSTANT, .bank = (uint8_t)take(reader, 54, 5),
                                   .value = take(reader, 40, 13) * 4};
        attempt->fits &= !is_uniform && reader->sm < 100;
    } else {
        operand = registers(reader, FIELD_B, is_uniform || holds == UNIFORM_REGISTER);
        attempt->fits &= holds == REGISTER || take(reader, BIT_UNIFORM, 1);
    }
    if (field->flags & FLOATING)
        operand.absolute = take(reader, sign_bit == 72 ? 73 : sign_bit - 1, 1);
    if (field->flags & (NEGATABLE | INVERTIBLE | FLOATING) && take(reader, sign_bit, 1)) {
        operand.inverted = field->flags & INVERTIBLE || has_modifier(attempt->instruction, MODIFIER_CARRY);
        operand.negated = !operand.inverted;
    }
    return operand;
}

static struct operand take_source(struct attempt *attempt, const struct source_field *field)
{
    struct reader *reader = &attempt->reader;
    bool is_uniform = reader->opcode->flags & UNIFORM_SOURCES;
    bool is_pair = field->flags & ALWAYS_PAIR ||
                   (field->flags & PAIR && has_modifier(attempt->instruction, MODIFIER_64));
    unsigned count = is_pair ? 2 : 1;
    struct operand operand;
    switch ((enum source_kind)field->kind) {
    case SOURCE_PREDICATE:
        return predicate(reader, field->first, is_uniform);
    case SOURCE_UNIFORM_PREDICATE:
        return predicate(reader, field->first, true);
    case SOURCE_EITHER_PREDICATE:
        return predicate(reader, field->first, is_uniform || take(reader, field->first - 1U, 1));
    case SOURCE_ALL_PREDICATES:
        return (struct operand){OPERAND_PREDICATE, (uint16_t)predicate_bank(is_uniform), TRUE_PREDICATE};
    case SOURCE_SPLIT_TABLE:
        operand = number(take(reader, 64, 3));
        operand.value |= take(reader, 72, 5) << 3;
        break;
    case SOURCE_NUMBER:
        operand = number(take(reader, field->first, field->count));
        break;
    case SOURCE_ALL_LANES:
        operand = number(UINT32_MAX);
        break;
    case SOURCE_COORDINATES:
        operand = registers(reader, FIELD_B, true);
        operand.slot += field->first;
        count = (unsigned)take(reader, 79, 3) + 1;
        attempt->fits &= operand.kind == OPERAND_REGISTER && count <= MOST_TENSOR_RANK &&
                         operand.slot + count <= SLOTS_UNIFORM_REGISTERS + ZERO_REGISTER;
        break;
    case SOURCE_SPECIAL:
        operand = (struct operand){OPERAND_SPECIAL, .value = take(reader, 72, 8)};
        operand = operand.value == ZERO_SPECIAL_REGISTER ? number(0) : operand;
        break;
    case SOURCE_DATA:
    case SOURCE_MATRIX_DATA:
        count = field->kind == SOURCE_DATA ? (attempt->instruction->accesses->size + 3) / 4
                                           : 1U << take(reader, 72, 2);
        // fall through
    case SOURCE_REGISTER:
        operand = registers(reader, field->first, is_uniform);
        break;
    default:
        operand = formed(attempt, field, is_pair);
        break;
    }
    operand.count = (uint8_t)count;
    return operand;
}

static bool fits(const struct reader *reader, const struct layout *layout, struct instruction *instruction)
{
    if (!(layout->forms >> reader->form & 1) ||
        !sm_is_within(reader->sm, layout->first_sm, layout->last_sm) ||
        (peek(reader, 64, 64) & layout->ones) != layout->ones)
        return false;
    struct attempt attempt = {*reader, instruction, true};
    for (size_t i = 0; i < COUNT_OF(layout->modifiers); i++)
        take_modifiers(&attempt, layout->modifiers[i]);
    for (size_t i = 0; i < MOST_SOURCES && layout->sources[i].kind; i++) {
        struct operand operand = take_source(&attempt, &layout->sources[i]);
        if (layout->sources[i].flags & UNUSED)
            attempt.fits &= operand.kind == OPERAND_IMMEDIATE && operand.value == 0;
        else if (!(layout->sources[i].flags & SKIPPED))
            instruction->sources[instruction->source_count++] = operand;
    }
    if (reader->opcode->flags & UNIFORM_SOURCES)
        take(&attempt.reader, BIT_UNIFORM, 1);
    take(&attempt.reader, FIELD_SCHEDULE, 128 - FIELD_SCHEDULE);
    unsigned __int128 known = attempt.reader.taken | (unsigned __int128)(layout->ones | layout->ignored)
                                                         << 64;
    return attempt.fits && !(reader->word & ~known);
}

void decode_sources(const struct reader *reader, struct instruction *instruction)
{
    if (reader->opcode->addressing && instruction->access_count == 0)
        return;
    for (const struct layout *layout = reader->opcode->layouts; layout && layout->operation; layout++) {
        if (fits(reader, layout, instruction)) {
            instruction->operation = layout->operation;
            return;
        }
        instruction->source_count = 0;
        instruction->modifiers = 0;
    }
}
