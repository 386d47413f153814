#include "analysis/derive/lift.h"

#define CONSTANT(width, value) term_constant(lifting->terms, width, value)
#define UNARY(kind, a) term_unary(lifting->terms, TERM_##kind, a)
#define BINARY(kind, a, b) term_binary(lifting->terms, TERM_##kind, a, b)
#define WITH(kind, a, constant) term_with(lifting->terms, TERM_##kind, a, constant)
#define SELECT(condition, a, b) term_select(lifting->terms, condition, a, b)
#define NOT(a) term_not(lifting->terms, a)
#define HAS(modifier) has_modifier(lifting->instruction, MODIFIER_##modifier)

static bool is_steady_special(uint64_t number)
{
    return number == SPECIAL_LANE || number - SPECIAL_THREAD < 3 || number - SPECIAL_BLOCK < 3 ||
           number - SPECIAL_LANE_MASKS < 5 || number == SPECIAL_CLUSTER_RANK ||
           number == SPECIAL_SHARED_WINDOW;
}

static struct term *predicate(const struct lifting *lifting, unsigned slot)
{
    return slot % 8 == TRUE_PREDICATE ? CONSTANT(1, 1) : lifting->read(lifting, slot);
}

static struct term *word_of(const struct lifting *lifting, const struct operand *operand, unsigned word)
{
    switch (operand->kind) {
    case OPERAND_REGISTER:
        return (operand->slot + word) % 256 == ZERO_REGISTER ? CONSTANT(32, 0)
                                                             : lifting->read(lifting, operand->slot + word);
    case OPERAND_PREDICATE:
        return predicate(lifting, operand->slot);
    case OPERAND_CONSTANT:
        return term_intern(lifting->terms, &(struct term){TERM_BANK, 32,
                                                          .detail = ((uint64_t)operand->bank << 32) +
                                                                    operand->value + 4ULL * word});
    case OPERAND_SPECIAL:
        return term_intern(lifting->terms,
                           &(struct term){TERM_SPECIAL, 32, .detail = operand->value,
                                          .is_per_lane = operand->value - SPECIAL_BLOCK >= 3});
    default:
        return CONSTANT(32, word < 2 ? operand->value >> 32 * word : 0);
    }
}

// Without its sign.
static struct term *bare(const struct lifting *lifting, const struct operand *operand)
{
    struct term *low = word_of(lifting, operand, 0);
    return operand->count == 2 && operand->kind != OPERAND_PREDICATE
               ? BINARY(PAIR, low, word_of(lifting, operand, 1))
               : low;
}

// For sums, where ~x is better off as -x - 1.
static struct term *with_sign(const struct lifting *lifting, const struct operand *operand, struct term *term)
{
    if (operand->negated || operand->inverted)
        term = term_negate(lifting->terms, term);
    return operand->inverted ? WITH(ADD, term, UINT64_MAX) : term;
}

struct term *lift_operand(const struct lifting *lifting, const struct operand *operand)
{
    if (operand->kind == OPERAND_SPECIAL && (operand->count > 1 || !is_steady_special(operand->value)))
        return NULL;
    struct term *term = bare(lifting, operand);
    return operand->kind == OPERAND_PREDICATE && operand->inverted ? NOT(term)
                                                                   : with_sign(lifting, operand, term);
}

struct term *lift_stored(const struct lifting *lifting, uint32_t word)
{
    struct operand data = lifting->instruction->sources[0];
    data.slot = (uint16_t)(data.slot + word);
    data.count = 1;
    return data.kind == OPERAND_REGISTER && data.slot >= ZERO_REGISTER ? NULL : lift_operand(lifting, &data);
}

struct term *lift_condition(const struct lifting *lifting, struct condition condition)
{
    struct term *term = predicate(lifting, condition.slot);
    return condition.negated ? NOT(term) : term;
}

static struct term *widened(const struct lifting *lifting, struct term *term, bool is_signed)
{
    return term->width == 64 ? term : is_signed ? UNARY(SIGN_EXTEND, term) : UNARY(ZERO_EXTEND, term);
}

struct term *lift_address(const struct lifting *lifting, const struct memory_operand *operand)
{
    bool is_wide = operand->base_is_pair || operand->uniform_is_pair;
    const struct operand parts[] = {
        {OPERAND_REGISTER, (uint16_t)operand->base, operand->base_is_pair ? 2 : 1},
        {OPERAND_REGISTER, (uint16_t)operand->uniform, operand->uniform_is_pair ? 2 : 1}};
    struct term *sum = CONSTANT(is_wide ? 64 : 32, (uint64_t)operand->offset);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].slot == SLOT_COUNT)
            continue;
        struct term *part = bare(lifting, &parts[i]);
        sum = BINARY(
            ADD, WITH(MULTIPLY, is_wide ? widened(lifting, part, false) : part, i ? 1 : operand->scale), sum);
    }
    return sum;
}

static struct term *source(const struct lifting *lifting, unsigned index)
{
    struct term *term = lift_operand(lifting, &lifting->instruction->sources[index]);
    return term ? term : &lifting->terms->nothing;
}

static struct term *as_number(const struct lifting *lifting, struct term *bit)
{
    if (bit->kind == TERM_CARRY)
        return bit->detail == CARRY_SECOND ? CONSTANT(32, 0) : UNARY(HIGH, bit->operands[0]);
    return SELECT(bit, CONSTANT(32, 1), CONSTANT(32, 0));
}

// Which of its results is wanted.
struct wanted {
    unsigned destination, word;
};

static struct term *part_of(const struct lifting *lifting, struct term *term, unsigned word)
{
    return term->width < 64 ? term : word ? UNARY(HIGH, term) : UNARY(LOW, term);
}

// Sums of words, whose predicates are carries.
struct sum {
    struct term *parts[MOST_SOURCES];
    const struct operand *signs[MOST_SOURCES];
    unsigned count;
};

static void add_part(struct sum *sum, struct term *part, const struct operand *sign)
{
    static const struct operand plain;
    sum->parts[sum->count] = part;
    sum->signs[sum->count++] = sign ? sign : &plain;
}

// Adds the sources from `first` on.
static void add_sources(const struct lifting *lifting, struct sum *sum, unsigned first)
{
    for (unsigned i = first; i < lifting->instruction->source_count; i++) {
        const struct operand *operand = &lifting->instruction->sources[i];
        if (operand->kind == OPERAND_PREDICATE)
            add_part(sum, as_number(lifting, source(lifting, i)), NULL);
        else
            add_part(sum, bare(lifting, operand), operand);
    }
}

static struct term *finish_sum(const struct lifting *lifting, const struct sum *sum, struct wanted wanted)
{
    const struct operand *results = lifting->instruction->destinations;
    if (sum->count == 0)
        return NULL;
    bool is_wide = sum->parts[0]->width == 64, is_exact = is_wide || wanted.destination;
    struct term *total = CONSTANT(is_exact ? 64 : 32, 0);
    for (unsigned i = 0; i < sum->count; i++) {
        total = BINARY(ADD, total,
                       with_sign(lifting, sum->signs[i],
                                 is_exact ? widened(lifting, sum->parts[i], false) : sum->parts[i]));
        // A subtraction carries when it does not borrow.
        if (is_exact && !is_wide && (sum->signs[i]->negated || sum->signs[i]->inverted))
            total = WITH(ADD, total, UINT64_C(1) << 32);
    }
    if (!wanted.destination)
        return part_of(lifting, total, wanted.word);
    if (is_wide)
        return sum->count == 2 && !sum->signs[0]->negated && !sum->signs[1]->negated
                   ? BINARY(LESS, total, sum->parts[0])
                   : NULL;
    bool has_two = lifting->instruction->destination_count > 2 && results[2].kind != OPERAND_DISCARDED;
    return term_intern(lifting->terms,
                       &(struct term){TERM_CARRY, 1, {total}, has_two ? wanted.destination : CARRY_ONLY});
}

static struct term *lift_multiply_add(const struct lifting *lifting, struct wanted wanted)
{
    struct term *a = source(lifting, 0), *b = source(lifting, 1);
    struct sum sum = {0};
    if (HAS(HIGH) && HAS(CARRY))
        return NULL;
    if (HAS(64) || HAS(HIGH)) {
        a = widened(lifting, a, HAS(SIGNED));
        b = widened(lifting, b, HAS(SIGNED));
    }
    add_part(&sum, BINARY(MULTIPLY, a, b), NULL);
    add_sources(lifting, &sum, 2);
    wanted.word += HAS(HIGH);
    return finish_sum(lifting, &sum, wanted);
}

static struct term *lift_shift_add(const struct lifting *lifting, struct wanted wanted)
{
    const struct operand *sources = lifting->instruction->sources;
    unsigned amount = HAS(HIGH) && !HAS(SIGN_EXTEND) ? 3 : 2;
    struct term *a = bare(lifting, sources);
    struct sum sum = {0};
    if (HAS(HIGH) && sources->negated)
        return NULL;
    if (HAS(HIGH))
        a = amount == 3 ? BINARY(PAIR, a, source(lifting, 2)) : UNARY(SIGN_EXTEND, a);
    // That is how compilers add a word's sign.
    bool is_sign = HAS(SIGN_EXTEND) && sources[amount].value == 1;
    add_part(&sum, part_of(lifting, is_sign ? a : BINARY(SHIFT_LEFT, a, source(lifting, amount)), 1),
             sources);
    add_part(&sum, bare(lifting, &sources[1]), &sources[1]);
    add_sources(lifting, &sum, amount + 1);
    return finish_sum(lifting, &sum, wanted);
}

static struct term *less(const struct lifting *lifting, struct term *a, struct term *b, bool is_signed)
{
    return is_signed ? BINARY(LESS_SIGNED, a, b) : BINARY(LESS, a, b);
}

static struct term *lift_shift(const struct lifting *lifting)
{
    unsigned most = HAS(64) ? 64 : 32;
    struct term *amount = HAS(WRAP) ? WITH(AND, source(lifting, 1), most - 1) : source(lifting, 1);
    enum term_kind kind = HAS(LEFT) ? TERM_SHIFT_LEFT : HAS(SIGNED) ? TERM_SHIFT_SIGNED : TERM_SHIFT_RIGHT;
    // No bits come in from the other word.
    if (HAS(LEFT) != HAS(HIGH))
        return term_binary(lifting->terms, kind, source(lifting, HAS(HIGH) ? 2 : 0), amount);
    struct term *whole = BINARY(PAIR, source(lifting, 0), source(lifting, 2));
    if (!HAS(WRAP) && !HAS(64))
        amount = SELECT(WITH(LESS, amount, most), amount, CONSTANT(32, most));
    return part_of(lifting, term_binary(lifting->terms, kind, whole, amount), HAS(HIGH));
}

// The function of the first `count` inputs that the table gives, where the first is the highest bit of a row.
static struct term *lift_table(const struct lifting *lifting, struct term *const *inputs, unsigned count,
                               uint64_t table, unsigned width)
{
    if (count == 0)
        return CONSTANT(width, table & 1 ? UINT64_MAX : 0);
    unsigned half = 1U << (count - 1);
    uint64_t all = width_mask(half), clear = table & all, set = table >> half & all;
    struct term *x = inputs[0], *if_clear = lift_table(lifting, inputs + 1, count - 1, clear, width);
    if (clear == set)
        return if_clear;
    if (clear == (~set & all))
        return BINARY(XOR, x, if_clear);
    struct term *if_set = lift_table(lifting, inputs + 1, count - 1, set, width);
    if (!(clear & ~set))
        return BINARY(OR, BINARY(AND, x, if_set), if_clear);
    return BINARY(OR, set & ~clear ? BINARY(AND, x, if_set) : if_set, BINARY(AND, NOT(x), if_clear));
}

static struct term *lift_logic(const struct lifting *lifting, unsigned table, unsigned width)
{
    struct term *inputs[] = {source(lifting, 0), source(lifting, 1), source(lifting, 2)};
    return lift_table(lifting, inputs, COUNT_OF(inputs), lifting->instruction->sources[table].value, width);
}

static struct term *lift_permute(const struct lifting *lifting)
{
    struct term *selector = source(lifting, 1), *result = CONSTANT(32, 0);
    if (selector->kind != TERM_CONSTANT)
        return NULL;
    // A signed byte or half.
    if (selector->detail == 0x8880 || selector->detail == 0x9910)
        return WITH(SHIFT_SIGNED, WITH(SHIFT_LEFT, source(lifting, 0), selector->detail & 16 ? 16 : 24),
                    selector->detail & 16 ? 16 : 24);
    for (unsigned i = 0, run; i < 4; i += run) {
        unsigned choice = selector->detail >> 4 * i & 15, byte = choice % 4;
        struct term *from = source(lifting, choice & 4 ? 2 : 0);
        for (run = 1; choice < 8 && i + run < 4 && byte + run < 4 &&
                      (selector->detail >> 4 * (i + run) & 15) == choice + run;)
            run++;
        struct term *field = choice < 8 ? WITH(SHIFT_RIGHT, from, 8ULL * byte)
                                        : WITH(SHIFT_SIGNED, WITH(SHIFT_LEFT, from, 24 - 8ULL * byte), 31);
        result = BINARY(OR, result, WITH(SHIFT_LEFT, WITH(AND, field, width_mask(8 * run)), 8ULL * i));
    }
    return result;
}

// Of `first` and the sources from `next` on, up to the predicate.
static struct term *lift_extreme(const struct lifting *lifting, struct term *first, unsigned next,
                                 unsigned word)
{
    unsigned last = lifting->instruction->source_count - 1;
    for (; next < last; next++) {
        struct term *other = source(lifting, next),
                    *takes_other =
                        BINARY(XOR, less(lifting, first, other, HAS(SIGNED)), source(lifting, last));
        first = SELECT(takes_other, part_of(lifting, other, word), part_of(lifting, first, word));
    }
    return first;
}

static struct term *lift_extend(const struct lifting *lifting)
{
    struct term *a = source(lifting, 0), *count = source(lifting, 1);
    if (count->kind != TERM_CONSTANT || count->detail == 0 || count->detail > 31)
        return NULL;
    return HAS(SIGNED) ? WITH(SHIFT_SIGNED, WITH(SHIFT_LEFT, a, 32 - count->detail), 32 - count->detail)
                       : WITH(AND, a, width_mask((unsigned)count->detail));
}

static struct term *relation(const struct lifting *lifting, struct term *a, struct term *b, bool is_signed)
{
    struct term *plain = HAS(EQ) || HAS(NE)   ? BINARY(EQUAL, a, b)
                         : HAS(LT) || HAS(GE) ? less(lifting, a, b, is_signed)
                         : HAS(GT) || HAS(LE) ? less(lifting, b, a, is_signed)
                                              : CONSTANT(1, 0);
    return HAS(NE) || HAS(GE) || HAS(LE) || HAS(TRUE) ? NOT(plain) : plain;
}

// The high words decide unless they are equal. Usually `lower` is the same relation of the low words, and
// then the two make one comparison.
static struct term *continued_relation(const struct lifting *lifting, struct term *a, struct term *b)
{
    struct term *lower = source(lifting, 3), *plain = term_is_negation(lower) ? lower->operands[0] : lower;
    bool is_swapped = HAS(GT) || HAS(LE);
    if ((plain->kind == TERM_LESS || plain->kind == TERM_EQUAL) && plain->operands[0]->width == 32) {
        struct term *x = plain->operands[is_swapped], *y = plain->operands[!is_swapped];
        if (relation(lifting, x, y, false) == lower)
            return relation(lifting, BINARY(PAIR, x, a), BINARY(PAIR, y, b), HAS(SIGNED));
    }
    return SELECT(BINARY(EQUAL, a, b), lower, relation(lifting, a, b, HAS(SIGNED)));
}

static struct term *lift_compare(const struct lifting *lifting, unsigned destination)
{
    struct term *a = source(lifting, 0), *b = source(lifting, 1),
                *result =
                    HAS(CARRY) ? continued_relation(lifting, a, b) : relation(lifting, a, b, HAS(SIGNED));
    enum term_kind kind = HAS(AND) ? TERM_AND : HAS(OR) ? TERM_OR : TERM_XOR;
    return term_binary(lifting->terms, kind, destination ? NOT(result) : result, source(lifting, 2));
}

static unsigned first_packed_bit(const struct lifting *lifting)
{
    return HAS(BYTE_1) ? 8 : HAS(BYTE_2) ? 16 : HAS(BYTE_3) ? 24 : 0;
}

static struct term *lift_pack(const struct lifting *lifting)
{
    struct term *mask = source(lifting, 2);
    if (mask->kind != TERM_CONSTANT || mask->detail >> TRUE_PREDICATE)
        return NULL;
    struct term *result = WITH(AND, source(lifting, 1), ~(mask->detail << first_packed_bit(lifting)));
    for (unsigned i = 0; i < TRUE_PREDICATE; i++)
        if (mask->detail >> i & 1)
            result =
                BINARY(OR, result,
                       SELECT(predicate(lifting, lifting->instruction->sources->slot + i),
                              CONSTANT(32, UINT64_C(1) << (i + first_packed_bit(lifting))), CONSTANT(32, 0)));
    return result;
}

static struct term *has_bit(const struct lifting *lifting, struct term *word, unsigned bit)
{
    return NOT(WITH(EQUAL, WITH(AND, word, UINT64_C(1) << bit), 0));
}

// The inverse of a divisor is the reciprocal of its float, scaled by adding to the exponent.
static struct term *lift_inverse(const struct lifting *lifting)
{
    struct term *a = source(lifting, 0);
    if (HAS(64) || a->kind != TERM_ADD || !term_is(a->operands[1], 0x0ffffffe) ||
        a->operands[0]->kind != TERM_RECIPROCAL || a->operands[0]->operands[0]->kind != TERM_TO_FLOAT)
        return NULL;
    return term_intern(lifting->terms,
                       &(struct term){TERM_INVERSE, 32, {a->operands[0]->operands[0]->operands[0]}});
}

static struct term *lift_word_function(const struct lifting *lifting)
{
    struct term *a = source(lifting, 0);
    switch (lifting->instruction->operation) {
    case OPERATION_ABSOLUTE:
        return SELECT(WITH(LESS_SIGNED, a, 0), term_negate(lifting->terms, a), a);
    case OPERATION_COUNT_BITS:
        return UNARY(COUNT_BITS, a);
    case OPERATION_REVERSE_BITS:
        return UNARY(REVERSE_BITS, a);
    case OPERATION_FIND_BIT:
        a = UNARY(FIND_BIT, HAS(SIGNED) ? BINARY(XOR, a, WITH(SHIFT_SIGNED, a, 31)) : a);
        return HAS(FROM_TOP) ? SELECT(WITH(LESS_SIGNED, a, 0), a, WITH(XOR, a, 31)) : a;
    case OPERATION_BIT_MASK:
        return HAS(WRAP)
                   ? NULL
                   : BINARY(SHIFT_LEFT,
                            WITH(ADD, BINARY(SHIFT_LEFT, CONSTANT(32, 1), source(lifting, 1)), UINT64_MAX),
                            a);
    default:
        return HAS(64) || lifting->instruction->sources->absolute
                   ? NULL
                   : term_intern(lifting->terms,
                                 &(struct term){lifting->instruction->operation == OPERATION_TO_FLOAT
                                                    ? TERM_TO_FLOAT
                                                    : TERM_RECIPROCAL,
                                                32,
                                                {a},
                                                HAS(SIGNED)});
    }
}

static struct term *lift_register(const struct lifting *lifting, unsigned word)
{
    const struct operand *sources = lifting->instruction->sources;
    struct term *moved;
    switch (lifting->instruction->operation) {
    case OPERATION_MOVE:
        moved = lift_operand(lifting, sources);
        return moved && word < sources->count ? part_of(lifting, moved, word) : NULL;
    case OPERATION_SELECT:
        // A float's sign is no integer's.
        return sources[0].negated || sources[0].absolute || sources[1].negated || sources[1].absolute
                   ? NULL
                   : SELECT(source(lifting, 2), word_of(lifting, &sources[0], word),
                            word_of(lifting, &sources[1], word));
    case OPERATION_SHIFT:
        return lift_shift(lifting);
    case OPERATION_LOGIC:
        return lift_logic(lifting, 3, 32);
    case OPERATION_PERMUTE:
        return lift_permute(lifting);
    case OPERATION_MIN_MAX:
        return lift_extreme(lifting, source(lifting, 0), 1, word);
    case OPERATION_ADD_MIN_MAX:
        return lift_extreme(lifting, BINARY(ADD, source(lifting, 0), source(lifting, 1)), 2, word);
    case OPERATION_EXTEND:
        return lift_extend(lifting);
    case OPERATION_PACK_PREDICATES:
        return lift_pack(lifting);
    case OPERATION_TO_INTEGER:
        return lift_inverse(lifting);
    case OPERATION_ABSOLUTE:
    case OPERATION_COUNT_BITS:
    case OPERATION_REVERSE_BITS:
    case OPERATION_FIND_BIT:
    case OPERATION_BIT_MASK:
    case OPERATION_TO_FLOAT:
    case OPERATION_RECIPROCAL:
        return lift_word_function(lifting);
    default:
        return NULL;
    }
}

// Which way a comparison of floats went is seldom known, but it goes the same way for the same operands.
static struct term *lift_opaque(const struct lifting *lifting, unsigned destination)
{
    const struct instruction *instruction = lifting->instruction;
    struct term model = {TERM_OPAQUE, 1, .detail = instruction->address + destination};
    for (unsigned i = 0; i < MIN(instruction->source_count, (unsigned)MOST_OPERANDS); i++)
        model.operands[i] = bare(lifting, &instruction->sources[i]);
    return term_intern(lifting->terms, &model);
}

static struct term *lift_predicate(const struct lifting *lifting, struct wanted wanted, unsigned slot)
{
    switch (lifting->instruction->operation) {
    case OPERATION_COMPARE:
        return lift_compare(lifting, wanted.destination);
    case OPERATION_COMPARE_FLOATS:
    case OPERATION_FLOAT:
        return lift_opaque(lifting, wanted.destination);
    case OPERATION_PREDICATE_LOGIC:
        return lift_logic(lifting, 3 + wanted.destination, 1);
    case OPERATION_LOGIC:
        return BINARY(OR, NOT(WITH(EQUAL, lift_logic(lifting, 3, 32), 0)), source(lifting, 4));
    case OPERATION_UNPACK_PREDICATES:
        return SELECT(has_bit(lifting, source(lifting, 1), wanted.word),
                      has_bit(lifting, source(lifting, 0), first_packed_bit(lifting) + wanted.word),
                      predicate(lifting, slot));
    default:
        return NULL;
    }
}

struct term *lift_result(const struct lifting *lifting, unsigned slot)
{
    const struct instruction *instruction = lifting->instruction;
    struct wanted wanted = {instruction->destination_count, 0};
    while (wanted.destination-- &&
           (wanted.word = slot - instruction->destinations[wanted.destination].slot) >=
               instruction->destinations[wanted.destination].count)
        ;
    if (wanted.destination >= instruction->destination_count)
        return NULL;
    struct sum sum = {0};
    switch (instruction->operation) {
    case OPERATION_ADD:
        add_sources(lifting, &sum, 0);
        return finish_sum(lifting, &sum, wanted);
    case OPERATION_MULTIPLY_ADD:
        return lift_multiply_add(lifting, wanted);
    case OPERATION_SHIFT_ADD:
        return lift_shift_add(lifting, wanted);
    default:
        return slot >= SLOTS_PREDICATES ? lift_predicate(lifting, wanted, slot)
                                        : lift_register(lifting, wanted.word);
    }
}

struct term *lift_shuffle_source(const struct lifting *lifting)
{
    enum { LAST_LANE = 31 };
    struct term *bounds =
        lifting->instruction->operation == OPERATION_SHUFFLE && HAS(INDEX) ? source(lifting, 2) : NULL;
    if (!bounds || bounds->kind != TERM_CONSTANT || (bounds->detail & LAST_LANE) != LAST_LANE)
        return NULL;
    uint64_t segment = bounds->detail >> 8 & LAST_LANE;
    struct term *own = word_of(lifting, &(struct operand){OPERAND_SPECIAL, .value = SPECIAL_LANE}, 0);
    return BINARY(OR, WITH(AND, own, segment), WITH(AND, source(lifting, 1), LAST_LANE & ~segment));
}
