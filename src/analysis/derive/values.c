#include "analysis/derive/values.h"

struct solving {
    bool is_from_memory;
    bool has_changed, has_conflict;
};

static bool is_whole(struct bits bits, unsigned width)
{
    return bits.mask == width_mask(width);
}

static void learn(struct solving *solving, struct atom *atom, struct bits bits, bool is_from_memory)
{
    bits.mask &= width_mask(atom->factor.bits);
    solving->has_conflict |= ((atom->known.value ^ bits.value) & atom->known.mask & bits.mask) != 0;
    if (!(bits.mask & ~atom->known.mask))
        return;
    atom->known = (struct bits){atom->known.value | (bits.value & bits.mask), atom->known.mask | bits.mask};
    atom->is_from_memory |= is_from_memory;
    solving->has_changed = true;
}

// The sum as rest + factor * x, where x is the one atom without a value.
struct line {
    uint64_t rest, factor;
    struct atom *unknown; // NULL when all are known
};

static bool as_line(const struct formula *sum, struct line *line)
{
    *line = (struct line){0};
    for (size_t i = 0; i < sum->count; i++) {
        uint64_t product = (uint64_t)sum->products[i].coefficient;
        struct atom *unknown = NULL;
        unsigned unknowns = 0;
        for (unsigned j = 0; j < sum->products[i].factor_count; j++) {
            struct atom *atom = atom_of(sum->products[i].factors[j]);
            bool is_known = is_whole(atom->known, atom->factor.bits);
            product *= is_known ? atom->known.value : 1;
            unknown = is_known ? unknown : atom;
            unknowns += !is_known;
        }
        if (product == 0)
            continue;
        if (unknowns > 1 || (unknown && line->unknown && unknown != line->unknown))
            return false;
        line->unknown = unknown ? unknown : line->unknown;
        *(unknown ? &line->factor : &line->rest) += product;
    }
    return true;
}

struct bits values_sum(const struct formula *sum)
{
    struct line line;
    if (!as_line(sum, &line))
        return (struct bits){0};
    if (!line.unknown || !line.factor)
        return (struct bits){line.rest & width_mask(sum->bits), width_mask(sum->bits)};
    unsigned known = low_bits_known(line.unknown->known);
    uint64_t mask = known ? width_mask(MIN(known + (unsigned)__builtin_ctzll(line.factor), sum->bits)) : 0;
    return (struct bits){(line.rest + line.factor * line.unknown->known.value) & mask, mask};
}

static void learn_from_term(struct solving *solving, struct atom *atom)
{
    const struct term *term = atom->term, *low = term->operands[0], *high = term->operands[1];
    // A pair may be newer than the solver's last look.
    if (term->kind == TERM_PAIR)
        learn(solving, atom,
              (struct bits){high->known.value << 32 | low->known.value,
                            high->known.mask << 32 | low->known.mask},
              low->is_from_memory || high->is_from_memory);
    else
        learn(solving, atom, term->known, term->is_from_memory);
}

static void extend(struct solving *solving, struct atom *atom)
{
    bool is_signed = atom->factor.kind == FACTOR_SIGNED;
    if (!is_signed || atom->known.mask >> 31 & 1)
        learn(solving, atom,
              (struct bits){is_signed && atom->known.value >> 31 & 1 ? UINT64_MAX : 0, ~width_mask(32)},
              false);
}

static void evaluate(struct solving *solving, const struct formula *sum);

static void evaluate_atom(struct solving *solving, struct atom *atom)
{
    const struct factor *factor = &atom->factor;
    bool extends = factor->kind == FACTOR_SIGNED || factor->kind == FACTOR_UNSIGNED;
    atom->is_visited = true;
    const struct formula *sides[] = {factor->left, factor->right, atom->whole, atom->step};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        if (sides[i])
            evaluate(solving, sides[i]);
    if (atom->term && atom->role == ATOM_PLAIN)
        learn_from_term(solving, atom);
    struct bits left = factor->left  ? values_sum(factor->left)
                       : atom->whole ? values_sum(atom->whole)
                                     : (struct bits){0},
                right = factor->right ? values_sum(factor->right)
                        : atom->step  ? values_sum(atom->step)
                                      : (struct bits){1, UINT64_MAX};
    int64_t result;
    if (extends) {
        learn(solving, atom, left, solving->is_from_memory);
        extend(solving, atom);
    } else if (atom->whole && is_whole(right, 64)) {
        struct bits quotient = bits_divide(left, right.value);
        // No loop goes round 2^40 times.
        if (atom->step && low_bits_known(quotient) >= 40)
            quotient = (struct bits){quotient.value & width_mask(40), UINT64_MAX};
        learn(solving, atom, quotient, solving->is_from_memory);
    } else if (factor->right && is_whole(left, factor->left->bits) && is_whole(right, factor->right->bits) &&
               factor_apply(factor, (int64_t)left.value, (int64_t)right.value, &result)) {
        learn(solving, atom, (struct bits){(uint64_t)result, UINT64_MAX}, solving->is_from_memory);
    }
}

static void evaluate(struct solving *solving, const struct formula *sum)
{
    for (size_t i = 0; i < sum->count; i++)
        for (unsigned j = 0; j < sum->products[i].factor_count; j++)
            if (!atom_of(sum->products[i].factors[j])->is_visited)
                evaluate_atom(solving, atom_of(sum->products[i].factors[j]));
}

static void solve(struct solving *solving, const struct formula *sum, struct bits total)
{
    struct line line;
    struct bits own = values_sum(sum);
    solving->has_conflict |= ((own.value ^ total.value) & own.mask & total.mask) != 0;
    if (!as_line(sum, &line) || !line.unknown)
        return;
    total.mask &= width_mask(sum->bits);
    struct bits found = bits_divide((struct bits){total.value - line.rest, total.mask}, line.factor);
    if (line.unknown->role == ATOM_ROUNDS && low_bits_known(found) >= 40)
        found = (struct bits){found.value & width_mask(40), UINT64_MAX};
    learn(solving, line.unknown, found, solving->is_from_memory);
}

bool values_solve(struct ring *ring, const struct formula *sum, struct bits *total, bool is_from_memory)
{
    enum { MOST_PASSES = 8 };
    struct solving solving = {is_from_memory, .has_changed = true};
    for (unsigned pass = 0; pass < MOST_PASSES && solving.has_changed && !solving.has_conflict; pass++) {
        solving.has_changed = false;
        for (unsigned i = 0; i < ring->atom_count; i++)
            ring->atoms[i]->is_visited = false;
        evaluate(&solving, sum);
        solve(&solving, sum, *total);
        for (unsigned i = ring->atom_count; i-- > 0;) {
            const struct atom *atom = ring->atoms[i];
            if (atom->is_visited &&
                (atom->factor.kind == FACTOR_SIGNED || atom->factor.kind == FACTOR_UNSIGNED))
                solve(&solving, atom->factor.left, atom->known);
        }
    }
    struct bits own = values_sum(sum);
    *total = (struct bits){total->value | own.value, total->mask | own.mask};
    return !solving.has_conflict;
}
