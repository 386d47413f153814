#include "analysis/derive/idioms.h"

enum { MOST_PROBED = 48 };

static bool is_fixed(const struct term *term)
{
    return term->kind == TERM_CONSTANT || (term->kind == TERM_BANK && term_is_known(term));
}

static struct term *unextended(struct term *term)
{
    return term->kind == TERM_ZERO_EXTEND || term->kind == TERM_SIGN_EXTEND ? term->operands[0] : term;
}

// The product whose high word this is, with or without something added first.
static struct term *upper_product(struct term *term)
{
    if (term->kind != TERM_HIGH)
        return NULL;
    term = term->operands[0];
    term = term->kind == TERM_ADD ? term->operands[0] : term;
    return term->kind == TERM_MULTIPLY ? term : NULL;
}

// The inverse, after the step that refines it.
static struct term *divisor_of(struct term *term)
{
    struct term *product = upper_product(term);
    for (unsigned i = 0; product && i < 2; i++)
        if (unextended(product->operands[i])->kind == TERM_INVERSE)
            return unextended(product->operands[i])->operands[0];
    return NULL;
}

// One that the launch gives could be any factor, unless a shift follows.
static bool may_be_magic(const struct term *term, bool is_shifted)
{
    return term->kind == TERM_CONSTANT ? (uint32_t)term->detail >> 24 != 0 : is_shifted && is_fixed(term);
}

static struct term *magic_dividend(struct term *term, bool is_shifted, unsigned *visits)
{
    if (term->kind < TERM_SAME || ++*visits > MOST_PROBED)
        return NULL;
    struct term *product = upper_product(term), *found = NULL;
    for (unsigned i = 2; product && i-- > 0;) {
        struct term *other = product->operands[!i];
        if (may_be_magic(unextended(product->operands[i]), is_shifted) && other != unextended(other))
            return other->operands[0];
    }
    for (unsigned i = 0; !found && i < 2 && term->operands[i]; i++)
        found = magic_dividend(term->operands[i], is_shifted, visits);
    return found;
}

struct probe {
    const struct term *variable;
    uint32_t value;
    unsigned visits;
    bool has_failed;
};

static uint64_t probe_value(struct probe *probe, const struct term *term)
{
    if (term == probe->variable)
        return probe->value;
    if (is_fixed(term))
        return term->kind == TERM_CONSTANT ? term->detail : term->known.value;
    uint64_t values[MOST_OPERANDS] = {0};
    probe->has_failed |= term->kind < TERM_SAME || ++probe->visits > MOST_PROBED;
    for (unsigned i = 0; !probe->has_failed && i < MOST_OPERANDS && term->operands[i]; i++)
        values[i] = probe_value(probe, term->operands[i]);
    return probe->has_failed ? 0 : term_compute(term, values);
}

// Negative when the term depends on anything else.
static int64_t value_for(const struct term *term, const struct term *variable, uint32_t value)
{
    struct probe probe = {variable, value};
    uint64_t result = probe_value(&probe, term);
    return probe.has_failed ? -1 : (int64_t)result;
}

// The term is tried on the values where a division steps.
static bool is_magic_division(const struct term *term, struct quotient *quotient)
{
    const struct term *x = quotient->dividend;
    if (value_for(term, x, 0) != 0 || value_for(term, x, INT32_MAX) <= 0)
        return false;
    uint32_t below = 0, divisor = INT32_MAX;
    while (divisor - below > 1) {
        uint32_t middle = below + (divisor - below) / 2;
        *(value_for(term, x, middle) ? &divisor : &below) = middle;
    }
    uint32_t top = INT32_MAX / divisor * divisor;
    const uint32_t trials[] = {divisor, top, top - 1, top / 3, INT32_MAX};
    for (size_t i = 0; i < COUNT_OF(trials); i++)
        if (value_for(term, x, trials[i]) != trials[i] / divisor)
            return false;
    quotient->constant = divisor;
    quotient->is_signed = value_for(term, x, -top) == (uint32_t) - (top / divisor) &&
                          value_for(term, x, UINT32_MAX) == (divisor == 1 ? UINT32_MAX : 0);
    // Some are right only below 2^31.
    return quotient->is_signed || value_for(term, x, UINT32_MAX) == UINT32_MAX / divisor ||
           (term_is_known(x) && x->known.value <= INT32_MAX);
}

bool idiom_quotient(struct term *term, struct quotient *quotient)
{
    struct term *product = upper_product(term);
    for (unsigned i = 0; product == term->operands[0] && product && i < 2; i++) {
        *quotient = (struct quotient){unextended(product->operands[!i]),
                                      divisor_of(unextended(product->operands[i]))};
        if (quotient->divisor && quotient->dividend->width == 32)
            return true;
    }
    unsigned visits = 0;
    *quotient = (struct quotient){
        term->width == 32 ? magic_dividend(term, term->kind == TERM_SHIFT_RIGHT, &visits) : NULL};
    return quotient->dividend && is_magic_division(term, quotient);
}

const struct term *idiom_wrap(const struct term *term)
{
    term = term->kind == TERM_PAIR ? term->operands[0] : term;
    for (unsigned i = 0; i < 2; i++) {
        const struct term *sign = term->operands[i];
        if (term->kind == TERM_AND && sign->kind == TERM_HIGH && sign->operands[0]->kind == TERM_SIGN_EXTEND)
            return term->operands[!i];
        if (term->kind == TERM_SELECT && term_is(term->operands[1 + i], 0))
            return term->operands[2 - i];
    }
    return NULL;
}
