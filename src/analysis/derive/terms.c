#include "analysis/derive/terms.h"

void terms_init(struct terms *terms, uint32_t window_word)
{
    terms->window_word = window_word;
    terms->room = MOST_TERMS;
    terms->nothing =
        (struct term){TERM_UNKNOWN, 64, .loop_depth = UINT32_MAX, .index = MOST_TERMS, .is_from_stack = true};
}

static void join_operands(struct term *term)
{
    for (unsigned i = 0; i < MOST_OPERANDS && term->operands[i]; i++) {
        struct term *operand = term->operands[i];
        term->loop_depth = MAX(term->loop_depth, operand->loop_depth);
        term->is_from_stack |= operand->is_from_stack && (term->width > 1 || term->kind == TERM_CARRY);
        term->is_from_window |= operand->is_from_window && term->kind != TERM_LOADED &&
                                term->kind != TERM_HIGH && term->width > 1;
        term->is_per_lane |= operand->is_per_lane;
        if (operand_index(term, operand) == i) {
            term->next_user[i] = operand->first_user;
            operand->first_user = term;
        }
    }
}

static bool are_equal(const struct term *a, const struct term *b)
{
    return a->kind == b->kind && a->width == b->width && a->detail == b->detail &&
           a->operands[0] == b->operands[0] && a->operands[1] == b->operands[1] &&
           a->operands[2] == b->operands[2] && a->birth.scene == b->birth.scene &&
           a->birth.number == b->birth.number && a->birth.slot == b->birth.slot;
}

struct term *term_intern(struct terms *terms, const struct term *model)
{
    uint64_t hash =
        model->detail + model->kind + ((uint64_t)model->birth.number << 16) + model->birth.slot * 64ULL;
    for (unsigned i = 0; i < MOST_OPERANDS; i++) {
        if (model->operands[i] == &terms->nothing)
            return &terms->nothing;
        hash = (hash + (uintptr_t)model->operands[i]) * UINT64_C(0x9e3779b97f4a7c15);
    }
    struct term **bucket = &terms->buckets[(hash >> 40) % TERM_BUCKETS];
    for (struct term *term = *bucket; term; term = term->same_hash)
        if (are_equal(term, model))
            return term;
    struct term *term =
        terms->count < terms->room ? arena_copy(&terms->arena, model, 1, sizeof *model) : NULL;
    if (!term)
        return &terms->nothing;
    term->index = (uint32_t)terms->count;
    term->same_hash = *bucket;
    terms->all[terms->count++] = *bucket = term;
    term->is_from_window = term->kind == TERM_BANK && term->detail == terms->window_word;
    join_operands(term);
    return term;
}

void term_make_same(struct term *term, struct term *other)
{
    term->kind = TERM_SAME;
    term->operands[0] = other;
    join_operands(term);
}

struct term *term_constant(struct terms *terms, unsigned width, uint64_t value)
{
    return term_intern(terms, &(struct term){TERM_CONSTANT, width, .detail = value & width_mask(width)});
}

static uint64_t reverse_bits(uint64_t word)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < 32; i++)
        reversed |= (word >> i & 1) << (31 - i);
    return reversed;
}

static uint64_t compute(const struct term *term, uint64_t a, uint64_t b, uint64_t c)
{
    unsigned width = term->operands[0] ? term->operands[0]->width : term->width;
    switch (term->kind) {
    case TERM_ADD:
        return a + b;
    case TERM_MULTIPLY:
        return a * b;
    case TERM_AND:
        return a & b;
    case TERM_OR:
        return a | b;
    case TERM_XOR:
        return a ^ b;
    case TERM_SHIFT_LEFT:
        return b < 64 ? a << b : 0;
    case TERM_SHIFT_RIGHT:
        return b < 64 ? a >> b : 0;
    case TERM_SHIFT_SIGNED:
        return (uint64_t)(sign_extend(a, width) >> MIN(b, 63));
    case TERM_SIGN_EXTEND:
        return (uint64_t)sign_extend(a, width);
    case TERM_HIGH:
    case TERM_CARRY:
        return a >> 32;
    case TERM_PAIR:
        return b << 32 | a;
    case TERM_SELECT:
        return a ? b : c;
    case TERM_EQUAL:
        return a == b;
    case TERM_LESS:
        return a < b;
    case TERM_LESS_SIGNED:
        return sign_extend(a, width) < sign_extend(b, width);
    case TERM_COUNT_BITS:
        return (uint64_t)__builtin_popcountll(a);
    case TERM_FIND_BIT:
        return a ? 63U - (unsigned)__builtin_clzll(a) : UINT64_MAX;
    case TERM_REVERSE_BITS:
        return reverse_bits(a);
    default:
        return a;
    }
}

uint64_t term_compute(const struct term *term, const uint64_t values[MOST_OPERANDS])
{
    return compute(term, values[0], values[1], values[2]) & width_mask(term->width);
}

static struct term *folded(struct terms *terms, const struct term *model)
{
    uint64_t values[MOST_OPERANDS] = {0};
    for (unsigned i = 0; i < MOST_OPERANDS && model->operands[i]; i++) {
        if (model->operands[i]->kind != TERM_CONSTANT)
            return term_intern(terms, model);
        values[i] = model->operands[i]->detail;
    }
    return term_constant(terms, model->width, term_compute(model, values));
}

struct term *term_unary(struct terms *terms, enum term_kind kind, struct term *a)
{
    bool extends = kind == TERM_ZERO_EXTEND || kind == TERM_SIGN_EXTEND;
    if ((kind == TERM_LOW || kind == TERM_HIGH) && a->kind == TERM_PAIR)
        return a->operands[kind == TERM_HIGH];
    if (kind == TERM_LOW && (a->kind == TERM_ZERO_EXTEND || a->kind == TERM_SIGN_EXTEND))
        return a->operands[0];
    if (kind == TERM_HIGH && a->kind == TERM_ZERO_EXTEND)
        return term_constant(terms, 32, 0);
    return folded(terms, &(struct term){kind, extends ? 64 : 32, {a}});
}

static struct term *simpler_pair(struct terms *terms, struct term *low, struct term *high)
{
    if (term_is(high, 0))
        return term_unary(terms, TERM_ZERO_EXTEND, low);
    struct term *whole = high->kind == TERM_HIGH ? high->operands[0] : NULL;
    return whole && ((low->kind == TERM_LOW && low->operands[0] == whole) ||
                     (whole->kind == TERM_SIGN_EXTEND && whole->operands[0] == low))
               ? whole
               : NULL;
}

// NULL when no rule applies. A constant operand is the second.
static struct term *simpler(struct terms *terms, enum term_kind kind, struct term *a, struct term *b)
{
    switch (kind) {
    case TERM_MULTIPLY:
        return term_is(b, 0) ? b : term_is(b, 1) ? a : NULL;
    case TERM_AND:
        return term_is(b, 0) ? b : term_is(b, UINT64_MAX) || a == b ? a : NULL;
    case TERM_OR:
        return term_is(b, UINT64_MAX) ? b : term_is(b, 0) || a == b ? a : NULL;
    case TERM_XOR:
        return term_is(b, 0) ? a : term_is(b, UINT64_MAX) && term_is_negation(a) ? a->operands[0] : NULL;
    case TERM_SHIFT_LEFT:
        return b->kind == TERM_CONSTANT
                   ? term_with(terms, TERM_MULTIPLY, a, b->detail < 64 ? UINT64_C(1) << b->detail : 0)
                   : NULL;
    case TERM_SHIFT_SIGNED:
        if (a->width == 32 && b->kind == TERM_CONSTANT && b->detail >= 31)
            return term_unary(terms, TERM_HIGH, term_unary(terms, TERM_SIGN_EXTEND, a));
        // fall through
    case TERM_SHIFT_RIGHT:
    case TERM_ADD:
        return term_is(b, 0) ? a : NULL;
    case TERM_PAIR:
        return simpler_pair(terms, a, b);
    default:
        return NULL;
    }
}

struct term *term_binary(struct terms *terms, enum term_kind kind, struct term *a, struct term *b)
{
    if (a->kind == TERM_CONSTANT && b->kind != TERM_CONSTANT && (kind <= TERM_XOR || kind == TERM_EQUAL))
        return term_binary(terms, kind, b, a);
    struct term *simple = simpler(terms, kind, a, b);
    unsigned width = kind == TERM_PAIR ? 64 : kind >= TERM_EQUAL ? 1 : a->width;
    return simple ? simple : folded(terms, &(struct term){kind, width, {a, b}});
}

struct term *term_with(struct terms *terms, enum term_kind kind, struct term *a, uint64_t constant)
{
    bool shifts = kind >= TERM_SHIFT_LEFT && kind <= TERM_SHIFT_SIGNED;
    return term_binary(terms, kind, a, term_constant(terms, shifts ? 32 : a->width, constant));
}

struct term *term_select(struct terms *terms, struct term *condition, struct term *a, struct term *b)
{
    if (term_is_negation(condition))
        return term_select(terms, condition->operands[0], b, a);
    if (condition->kind == TERM_CONSTANT)
        return condition->detail ? a : b;
    a = a->kind == TERM_SELECT && a->operands[0] == condition ? a->operands[1] : a;
    b = b->kind == TERM_SELECT && b->operands[0] == condition ? b->operands[2] : b;
    return a == b ? a : term_intern(terms, &(struct term){TERM_SELECT, a->width, {condition, a, b}});
}

struct term *term_not(struct terms *terms, struct term *a)
{
    return term_with(terms, TERM_XOR, a, UINT64_MAX);
}

struct term *term_negate(struct terms *terms, struct term *a)
{
    return term_with(terms, TERM_MULTIPLY, a, UINT64_MAX);
}
