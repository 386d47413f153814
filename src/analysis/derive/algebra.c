// A low word that is widened becomes an atom U(low). The carry out of a sum W, like any high word of one,
// becomes an atom W >> 32. Where both meet, U(low) = W - 2^32 * (W >> 32) is put in, and the high word
// cancels. That one rule joins carry chains, LEA pairs, funnel shifts and multiplications in three parts.
#include "analysis/derive/algebra.h"

#include "analysis/derive/idioms.h"
#include "analysis/derive/lift.h"

enum { DEEPEST_TERM = 300, MOST_JOINS = 64 };

static struct split split_of(struct algebra *algebra, struct term *term);

static const struct formula *zero_word(struct algebra *algebra)
{
    return polynomial_constant(&algebra->ring, 32, 0);
}

static struct split whole(struct algebra *algebra, const struct formula *main)
{
    return (struct split){main, zero_word(algebra)};
}

static const struct formula *input(struct algebra *algebra, struct term *term, const struct formula *low)
{
    const struct term *word = term->kind == TERM_PAIR ? term->operands[0] : term;
    return polynomial_atom(&algebra->ring, &(struct atom){{FACTOR_INPUT, .bits = term->width == 64 ? 64 : 32},
                                                          term,
                                                          .low = low,
                                                          .has_load = word->kind == TERM_LOADED});
}

const struct formula *algebra_input(struct algebra *algebra, struct term *term)
{
    if (term->width < 64)
        return input(algebra, term, NULL);
    struct term *low = term_unary(algebra->terms, TERM_LOW, term);
    return input(algebra, term,
                 term->kind == TERM_PAIR ? algebra_of(algebra, low) : input(algebra, low, NULL));
}

static bool is_upper_word(const struct atom *atom)
{
    int64_t amount;
    return atom->factor.kind == FACTOR_SHIFT_RIGHT && atom->factor.left->bits == 64 &&
           polynomial_is_constant(atom->factor.right, &amount) && amount == 32;
}

const struct formula *algebra_of(struct algebra *algebra, struct term *term)
{
    struct split split = split_of(algebra, term);
    if (!split.high || split.high->count == 0)
        return split.main;
    // What is left of the high word was added to it alone, unless it is a carry that found no partner.
    for (unsigned i = 0; i < algebra->ring.atom_count; i++)
        if (is_upper_word(algebra->ring.atoms[i]) && polynomial_has(split.high, algebra->ring.atoms[i]))
            return algebra_input(algebra, term);
    struct atom high = {{FACTOR_SIGNED, .left = split.high, .bits = 64, .is_signed = true},
                        .low = split.high};
    return polynomial_add(&algebra->ring, split.main, UINT64_C(1) << 32,
                          polynomial_atom(&algebra->ring, &high));
}

static const struct formula *operation(struct algebra *algebra, struct factor factor, struct term *term)
{
    struct atom model = {factor, term};
    int64_t left, right, result;
    if (polynomial_is_constant(factor.left, &left) && polynomial_is_constant(factor.right, &right) &&
        factor_apply(&factor, left, right, &result))
        return polynomial_constant(&algebra->ring, factor.bits, (uint64_t)result);
    if (factor.bits == 64) {
        factor.bits = 32;
        model.low = operation(algebra, factor, NULL);
    }
    return polynomial_atom(&algebra->ring, &model);
}

static const struct formula *extended(struct algebra *algebra, struct term *word, bool is_signed)
{
    const struct formula *low = algebra_of(algebra, word);
    int64_t value;
    if (polynomial_is_constant(low, &value))
        return polynomial_constant(&algebra->ring, 64, is_signed ? (uint64_t)value : (uint32_t)value);
    return polynomial_atom(&algebra->ring, &(struct atom){{is_signed ? FACTOR_SIGNED : FACTOR_UNSIGNED,
                                                           .left = low, .bits = 64, .is_signed = is_signed},
                                                          word,
                                                          .low = low});
}

static struct split add(struct algebra *algebra, struct split a, uint64_t factor, struct split b)
{
    return (struct split){polynomial_add(&algebra->ring, a.main, factor, b.main),
                          polynomial_add(&algebra->ring, a.high, factor, b.high)};
}

static struct split multiply(struct algebra *algebra, struct split a, struct split b)
{
    struct ring *ring = &algebra->ring;
    const struct formula *high = a.high && b.high ? zero_word(algebra) : NULL;
    if (high && a.high->count)
        high = polynomial_multiply(ring, a.high, polynomial_low(ring, b.main));
    if (high && b.high->count)
        high = polynomial_add(ring, high, 1, polynomial_multiply(ring, polynomial_low(ring, a.main), b.high));
    return (struct split){polynomial_multiply(ring, a.main, b.main), high};
}

// Joining low and high words

static struct split substitute(struct algebra *algebra, struct split value, const struct atom *atom,
                               struct split with)
{
    struct ring *ring = &algebra->ring;
    struct split result = value;
    for (size_t i = 0; i < value.main->count; i++) {
        const struct product *product = &value.main->products[i];
        struct product rest = {1};
        for (unsigned j = 0; j < product->factor_count; j++)
            if (product->factors[j] != &atom->factor)
                rest.factors[rest.factor_count++] = product->factors[j];
        if (rest.factor_count == product->factor_count)
            continue;
        struct split replaced = whole(algebra, polynomial_of_product(ring, 64, &rest, MOST_FACTORS));
        for (unsigned j = rest.factor_count; j < product->factor_count; j++)
            replaced = multiply(algebra, replaced, with);
        result = add(algebra, result, -(uint64_t)product->coefficient,
                     whole(algebra, polynomial_of_product(ring, 64, product, MOST_FACTORS)));
        result = add(algebra, result, (uint64_t)product->coefficient, replaced);
    }
    return result;
}

struct term *term_below(struct terms *terms, const struct term *high)
{
    struct term model = {high->kind,  32,         {high->operands[0]},           high->detail,
                         high->birth, high->load, .loop_depth = high->loop_depth};
    if (high->kind == TERM_BANK && high->detail % 8 == 4) {
        model.detail -= 4;
    } else if (high->kind == TERM_LOADED && high->load.word % 2) {
        model.birth.slot--;
        model.load.word--;
    } else {
        return NULL;
    }
    return term_intern(terms, &model);
}

bool term_is_pair_of(const struct term *term, enum term_kind kind)
{
    const struct term *low = term->operands[0], *high = term->operands[1];
    if (term->kind != TERM_PAIR || low->kind != kind || high->kind != kind)
        return false;
    if (kind == TERM_BANK)
        return high->detail == low->detail + 4;
    return low->birth.scene == high->birth.scene && low->birth.number == high->birth.number &&
           (kind == TERM_CARRIED || low->operands[0] == high->operands[0]) &&
           (kind != TERM_LOADED || high->load.word == low->load.word + 1);
}

// How sure it must be that two words belong together.
enum fit { FIT_EXACT, FIT_ALIKE, FIT_LOOSE, FIT_COUNT };

// A value whose high word is the atom, and whose low word is `low`; or NULL.
static const struct formula *joined(struct algebra *algebra, const struct formula *low, struct atom *high,
                                    enum fit fit)
{
    struct ring *ring = &algebra->ring;
    struct term *below = high->factor.kind == FACTOR_INPUT ? term_below(algebra->terms, high->term) : NULL;
    const struct formula *value =
        is_upper_word(high) ? high->factor.left
        : below ? algebra_input(algebra, term_binary(algebra->terms, TERM_PAIR, below, high->term))
                : NULL;
    int64_t gap;
    // Where the compiler knows that nothing carries, it adds to the low word alone.
    if (value && fit != FIT_ALIKE &&
        polynomial_is_constant(polynomial_add(ring, low, UINT64_MAX, polynomial_low(ring, value)), &gap) &&
        (gap == 0 || fit == FIT_LOOSE))
        return polynomial_add(ring, value, 1, polynomial_constant(ring, 64, (uint64_t)gap));
    struct atom *word = only_atom(low);
    if (fit == FIT_EXACT || !word || !word->term || !high->term || is_upper_word(high))
        return NULL;
    struct term *pair = term_binary(algebra->terms, TERM_PAIR, word->term, high->term);
    if (word->factor.kind == FACTOR_SHIFT_RIGHT && high->factor.kind == FACTOR_SHIFT_RIGHT &&
        word->term->kind == TERM_LOW) {
        struct term *shift = word->term->operands[0];
        if (shift->kind == high->term->kind && polynomials_equal(word->factor.right, high->factor.right) &&
            term_unary(algebra->terms, TERM_HIGH, shift->operands[0]) == high->term->operands[0])
            return algebra_of(algebra, shift);
    }
    bool is_alike =
        term_is_pair_of(pair, TERM_CARRIED) || term_is_pair_of(pair, TERM_SELECT) ||
        (term_is_pair_of(pair, TERM_UNKNOWN) && word->term->birth.slot + 1 == high->term->birth.slot);
    return is_alike || (fit == FIT_LOOSE && word->term->kind != TERM_SPECIAL) ? input(algebra, pair, low)
                                                                              : NULL;
}

// Makes one atom vanish from the high part.
static bool join_atom(struct algebra *algebra, struct split *value, struct atom *high, enum fit fit)
{
    struct ring *ring = &algebra->ring;
    for (size_t i = 0; i < value->main->count; i++)
        for (unsigned j = 0; j < value->main->products[i].factor_count; j++) {
            const struct atom *low = atom_of(value->main->products[i].factors[j]);
            const struct formula *both =
                low->factor.kind == FACTOR_UNSIGNED ? joined(algebra, low->low, high, fit) : NULL;
            if (!both)
                continue;
            struct split with = {both, polynomial_add(ring, zero_word(algebra), UINT64_MAX,
                                                      polynomial_atom(ring, high))},
                         result = substitute(algebra, *value, low, with);
            if (result.main && result.high && !polynomial_has(result.high, high)) {
                *value = result;
                return true;
            }
        }
    return false;
}

// A product in the high part that the main part has too is the upper half of its coefficient.
static bool join_coefficient(struct algebra *algebra, struct split *value)
{
    struct ring *ring = &algebra->ring;
    for (size_t i = 0; i <= value->main->count; i++) {
        const struct formula *part = i < value->main->count
                                         ? polynomial_of_product(ring, 64, &value->main->products[i],
                                                                 MOST_FACTORS)
                                         : polynomial_constant(ring, 64, 1),
                             *low = polynomial_low(ring, part);
        if (!low || low->count == 0)
            continue;
        int64_t times = polynomial_coefficient(value->high, low->products) / low->products->coefficient;
        struct split result = {polynomial_add(ring, value->main, (uint64_t)times << 32, part),
                               polynomial_add(ring, value->high, -(uint64_t)times, low)};
        if (times && result.main && result.high && result.high->count + low->count == value->high->count) {
            *value = result;
            return true;
        }
    }
    return false;
}

static bool join_once(struct algebra *algebra, struct split *value)
{
    for (enum fit fit = FIT_EXACT; fit < FIT_COUNT; fit++) {
        // The latest atoms are made of earlier ones, and go first.
        for (unsigned serial = algebra->ring.atom_count; serial-- > 0;)
            if (polynomial_has(value->high, algebra->ring.atoms[serial]) &&
                join_atom(algebra, value, algebra->ring.atoms[serial], fit))
                return true;
        if (fit == FIT_ALIKE && join_coefficient(algebra, value))
            return true;
    }
    return false;
}

static struct split join(struct algebra *algebra, struct split value)
{
    for (unsigned i = 0;
         i < MOST_JOINS && value.main && value.high && value.high->count && join_once(algebra, &value); i++)
        ;
    return value;
}

// Terms

static bool is_settled(const struct algebra *algebra, const struct term *term)
{
    return term_is_known(term) && (!algebra->is_general || term->kind == TERM_CONSTANT) &&
           !(algebra->doubts_memory && term->is_from_memory);
}

// After an estimated quotient, the remainder is compared with the divisor. Ours is exact, so it is less.
static bool is_correction(struct algebra *algebra, const struct term *condition)
{
    const struct formula *remainder = condition->kind == TERM_LESS && condition->operands[0]->width == 32
                                          ? algebra_of(algebra, condition->operands[0])
                                          : NULL;
    for (size_t i = 0; remainder && i < remainder->count; i++)
        for (unsigned j = 0; j < remainder->products[i].factor_count; j++) {
            const struct factor *factor = remainder->products[i].factors[j];
            if (factor->kind == FACTOR_DIVIDE && !atom_of(factor)->term &&
                polynomials_equal(factor->right, algebra_of(algebra, condition->operands[1])))
                return polynomials_equal(
                    factor->left,
                    polynomial_add(&algebra->ring, remainder, 1,
                                   polynomial_multiply(&algebra->ring, factor->right,
                                                       polynomial_atom(&algebra->ring, atom_of(factor)))));
        }
    return false;
}

static const struct formula *selection(struct algebra *algebra, struct term *term)
{
    struct term *condition = term->operands[0], *a = term->operands[1], *b = term->operands[2];
    if (is_correction(algebra, condition))
        return algebra_of(algebra, a);
    if (is_settled(algebra, condition))
        return algebra_of(algebra, condition->known.value ? a : b);
    bool is_less = condition->kind == TERM_LESS || condition->kind == TERM_LESS_SIGNED;
    struct term *x = condition->operands[0], *y = condition->operands[1];
    if (!is_less || !((x == a && y == b) || (x == b && y == a)))
        return NULL;
    return operation(algebra,
                     (struct factor){x == a ? FACTOR_MIN : FACTOR_MAX, NULL, algebra_of(algebra, a),
                                     algebra_of(algebra, b), 32, condition->kind == TERM_LESS_SIGNED},
                     term);
}

static bool may_be_set(const struct term *term, uint64_t bits)
{
    return bits & ~(term->known.mask & ~term->known.value) & width_mask(term->width);
}

// Signed division by a power of two adds a few bits of the sign first, which are mostly zeros.
static const struct formula *without_zero_signs(struct algebra *algebra, const struct formula *sum)
{
    const struct formula *rest = sum;
    for (size_t i = 0; sum && sum->bits == 32 && i < sum->count; i++) {
        const struct atom *atom = lone_atom(&sum->products[i]);
        if (atom && is_upper_word(atom) && atom->term && is_settled(algebra, atom->term) &&
            !atom->term->known.value)
            rest = polynomial_add(&algebra->ring, rest, UINT64_MAX, polynomial_atom(&algebra->ring, atom));
    }
    return rest;
}

static const struct formula *bitwise(struct algebra *algebra, struct term *term)
{
    struct ring *ring = &algebra->ring;
    struct term *a = term->operands[0], *b = term->operands[1];
    const struct formula *left = algebra_of(algebra, a), *right = algebra_of(algebra, b);
    if (term_is_negation(term))
        return polynomial_add(ring, right, UINT64_MAX, left);
    // Compilers add by OR when no bits overlap.
    if (term->kind == TERM_OR && !algebra->is_general && !may_be_set(a, ~(b->known.mask & ~b->known.value)))
        return polynomial_add(ring, left, 1, right);
    if (term->kind == TERM_SHIFT_LEFT && is_settled(algebra, b))
        return polynomial_multiply(
            ring, left,
            polynomial_constant(ring, term->width, b->known.value < 64 ? UINT64_C(1) << b->known.value : 0));
    static const enum factor_kind kinds[] = {[TERM_AND] = FACTOR_AND,
                                             [TERM_OR] = FACTOR_OR,
                                             [TERM_XOR] = FACTOR_XOR,
                                             [TERM_SHIFT_LEFT] = FACTOR_SHIFT_LEFT,
                                             [TERM_SHIFT_RIGHT] = FACTOR_SHIFT_RIGHT,
                                             [TERM_SHIFT_SIGNED] = FACTOR_SHIFT_RIGHT};
    return operation(algebra,
                     (struct factor){kinds[term->kind], NULL, without_zero_signs(algebra, left), right,
                                     term->width, term->kind == TERM_SHIFT_SIGNED},
                     term);
}

static const struct formula *upper_word(struct algebra *algebra, struct term *term)
{
    struct split split = split_of(algebra, term->operands[0]);
    const struct atom *only = only_atom(split.main);
    if (only && only->factor.kind == FACTOR_UNSIGNED)
        return split.high;
    struct factor upper = {FACTOR_SHIFT_RIGHT, NULL, split.main, polynomial_constant(&algebra->ring, 32, 32),
                           32};
    return polynomial_add(&algebra->ring,
                          operation(algebra, upper, split.high && !split.high->count ? term : NULL), 1,
                          split.high);
}

static const struct formula *word_of(struct algebra *algebra, struct term *term)
{
    struct ring *ring = &algebra->ring;
    struct term *a = term->operands[0], *b = term->operands[1];
    struct quotient quotient;
    if (term->kind >= TERM_ADD && idiom_quotient(term, &quotient))
        return operation(algebra,
                         (struct factor){FACTOR_DIVIDE, NULL, algebra_of(algebra, quotient.dividend),
                                         quotient.divisor ? algebra_of(algebra, quotient.divisor)
                                                          : polynomial_constant(ring, 32, quotient.constant),
                                         32, quotient.is_signed},
                         quotient.divisor ? NULL : term);
    switch (term->kind) {
    case TERM_SPECIAL: // without clusters, the rank in a shared address would only puzzle
        return term->detail == SPECIAL_CLUSTER_RANK && !term->known.value ? zero_word(algebra) : NULL;
    case TERM_SAME:
        return algebra_of(algebra, a);
    case TERM_ADD:
        return polynomial_add(ring, algebra_of(algebra, a), 1, algebra_of(algebra, b));
    case TERM_MULTIPLY:
        return polynomial_multiply(ring, algebra_of(algebra, a), algebra_of(algebra, b));
    case TERM_LOW:
        return polynomial_low(ring, split_of(algebra, a).main);
    case TERM_HIGH:
        return upper_word(algebra, term);
    case TERM_SELECT:
        return selection(algebra, term);
    default:
        return term->kind >= TERM_AND && term->kind <= TERM_SHIFT_SIGNED ? bitwise(algebra, term) : NULL;
    }
}

// A pointer is aligned by masking its low word alone.
static struct split pair_of(struct algebra *algebra, struct term *low, struct term *high)
{
    struct term *mask = low->kind == TERM_AND ? low->operands[1] : NULL;
    struct split plain =
        join(algebra, (struct split){extended(algebra, low, false), algebra_of(algebra, high)});
    if (!mask || mask->kind != TERM_CONSTANT || mask->detail >> 16 != UINT16_MAX)
        return plain;
    struct split unmasked = split_of(algebra, term_binary(algebra->terms, TERM_PAIR, low->operands[0], high));
    const struct formula *cleared =
        extended(algebra, term_with(algebra->terms, TERM_AND, low->operands[0], ~mask->detail), false);
    return unmasked.high && !unmasked.high->count &&
                   (!plain.high || plain.high->count || only_atom(plain.main))
               ? add(algebra, unmasked, UINT64_MAX, whole(algebra, cleared))
               : plain;
}

static struct split wide_of(struct algebra *algebra, struct term *term)
{
    struct term *a = term->operands[0], *b = term->operands[1];
    switch (term->kind) {
    case TERM_ADD:
        return join(algebra, add(algebra, split_of(algebra, a), 1, split_of(algebra, b)));
    case TERM_MULTIPLY:
        return join(algebra, multiply(algebra, split_of(algebra, a), split_of(algebra, b)));
    case TERM_ZERO_EXTEND:
    case TERM_SIGN_EXTEND:
        return whole(algebra, extended(algebra, a, term->kind == TERM_SIGN_EXTEND));
    case TERM_PAIR:
        return pair_of(algebra, a, b);
    default:
        return whole(algebra, term->kind >= TERM_AND && term->kind <= TERM_SHIFT_SIGNED
                                  ? bitwise(algebra, term)
                                  : NULL);
    }
}

static struct split split_of(struct algebra *algebra, struct term *term)
{
    struct split *done = &algebra->done[algebra->is_general][term->index], split = {0};
    if (done->high || algebra->ring.products_made > MOST_PRODUCTS_MADE)
        return *done;
    if (term->kind == TERM_CONSTANT)
        split =
            whole(algebra, polynomial_constant(&algebra->ring, term->width == 64 ? 64 : 32, term->detail));
    else if (term->width > 1 && algebra->depth < DEEPEST_TERM) {
        algebra->depth++;
        split = term->width == 64 ? wide_of(algebra, term) : whole(algebra, word_of(algebra, term));
        algebra->depth--;
    }
    return *done = split.main && split.high ? split : whole(algebra, algebra_input(algebra, term));
}
