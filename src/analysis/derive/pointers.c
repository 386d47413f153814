#include "analysis/derive/pointers.h"

#include "analysis/derive/scene.h"

enum { MOST_TRACED = 200, MOST_FOLLOWED = 1000 };

struct tracing {
    struct algebra *algebra;
    unsigned left;
};

static const struct formula *trace(struct tracing *tracing, const struct formula *sum,
                                   const struct term *loop);

static bool is_settled(const struct atom *atom, uint64_t *value)
{
    const struct term *term = atom->term, *low = term->operands[0], *high = term->operands[1];
    if (atom->known.mask == UINT64_MAX || term->kind != TERM_PAIR) {
        *value = atom->known.mask == UINT64_MAX ? atom->known.value : term->known.value;
        return atom->known.mask == UINT64_MAX || term_is_known(term);
    }
    *value = high->known.value << 32 | low->known.value;
    return term_is_known(low) && term_is_known(high);
}

struct atom *pointer_base(const struct formula *address)
{
    // Those that look like a pointer, those without a value, and the rest.
    struct atom *found[3] = {0};
    unsigned counts[3] = {0};
    for (size_t i = 0; address && address->bits == 64 && i < address->count; i++) {
        struct atom *atom = lone_atom(&address->products[i]);
        uint64_t value;
        if (!atom || atom->factor.kind != FACTOR_INPUT || atom->role != ATOM_PLAIN)
            continue;
        unsigned rank = !is_settled(atom, &value) ? 1 : is_like_pointer(value) ? 0 : 2;
        found[rank] = atom;
        counts[rank]++;
    }
    unsigned rank = counts[0] ? 0 : counts[1] ? 1 : 2;
    return counts[rank] == 1 && (term_is_pair_of(found[rank]->term, TERM_BANK) ||
                                 term_is_pair_of(found[rank]->term, TERM_LOADED))
               ? found[rank]
               : NULL;
}

static const struct formula *pair_of(struct tracing *tracing, struct term *low, struct term *high,
                                     const struct term *loop)
{
    if (!low || !high)
        return NULL;
    return trace(tracing,
                 algebra_of(tracing->algebra, term_binary(tracing->algebra->terms, TERM_PAIR, low, high)),
                 loop);
}

// What `atom` has beyond `start`, as an input of its own, times the step if there is one.
static const struct formula *remainder_of(struct ring *ring, struct atom *atom, const struct formula *start,
                                          enum atom_role role, const struct formula *step)
{
    const struct formula *rest = polynomial_atom(
        ring, &(struct atom){{FACTOR_INPUT, .bits = 64},
                             atom->term,
                             role,
                             polynomial_add(ring, polynomial_atom(ring, atom), UINT64_MAX, start),
                             step});
    return polynomial_add(ring, start, 1, step ? polynomial_multiply(ring, step, rest) : rest);
}

// Whether it comes from the launch alone.
static bool is_constant_step(const struct formula *step, unsigned depth)
{
    for (size_t i = 0; step && i < step->count; i++)
        for (unsigned j = 0; j < step->products[i].factor_count; j++) {
            const struct atom *atom = atom_of(step->products[i].factors[j]);
            if (atom->factor.kind == FACTOR_INPUT
                    ? atom->role != ATOM_PLAIN ||
                          (atom->term->kind != TERM_BANK && !term_is_pair_of(atom->term, TERM_BANK))
                    : depth > 2 || !is_constant_step(atom->factor.left, depth + 1) ||
                          !is_constant_step(atom->factor.right, depth + 1))
                return false;
        }
    return true;
}

static const struct formula *trace_carried(struct tracing *tracing, struct atom *atom,
                                           const struct term *loop)
{
    struct algebra *algebra = tracing->algebra;
    struct term *low = atom->term->operands[0], *high = atom->term->operands[1];
    const struct formula *start = pair_of(tracing, low->first, high->first, loop);
    bool was_general = algebra->is_general;
    algebra->is_general = true;
    const struct formula *next =
        start && (loop || pointer_base(start)) ? pair_of(tracing, low->next, high->next, low) : NULL;
    algebra->is_general = was_general;
    const struct formula *step =
        polynomial_add(&algebra->ring, next, UINT64_MAX, polynomial_atom(&algebra->ring, atom));
    if (!step || polynomial_has(step, atom))
        return NULL;
    return step->count == 0            ? start
           : is_constant_step(step, 0) ? remainder_of(&algebra->ring, atom, start, ATOM_ROUNDS, step)
                                       : remainder_of(&algebra->ring, atom, start, ATOM_ADVANCE, NULL);
}

static const struct formula *trace_choice(struct tracing *tracing, struct atom *atom, const struct term *loop)
{
    struct term *low = atom->term->operands[0], *high = atom->term->operands[1];
    const struct formula *a = pair_of(tracing, low->operands[1], high->operands[1], loop),
                         *b = pair_of(tracing, low->operands[2], high->operands[2], loop),
                         *common = polynomial_common(&tracing->algebra->ring, a, b);
    if (!common || !(loop || (pointer_base(common) && pointer_base(common) == pointer_base(a) &&
                              pointer_base(a) == pointer_base(b))))
        return NULL;
    return polynomials_equal(a, b) ? a : remainder_of(&tracing->algebra->ring, atom, common, ATOM_REST, NULL);
}

static bool is_inside(const struct term *carried, const struct term *loop)
{
    const struct flow *flow = &loop->birth.scene->flow;
    return carried->birth.scene == loop->birth.scene &&
           flow_node_at(flow, carried->birth.number) > flow_node_at(flow, loop->birth.number);
}

// With `loop`, a carried word, it goes back no further than the top of that loop.
static const struct formula *trace(struct tracing *tracing, const struct formula *sum,
                                   const struct term *loop)
{
    struct ring *ring = &tracing->algebra->ring;
    const struct formula *result = sum;
    for (size_t i = 0; sum && i < sum->count && tracing->left; i++) {
        struct atom *atom = lone_atom(&sum->products[i]);
        if (!atom || atom->factor.kind != FACTOR_INPUT || atom->role != ATOM_PLAIN)
            continue;
        tracing->left--;
        const struct formula *traced =
            term_is_pair_of(atom->term, TERM_SELECT) ? trace_choice(tracing, atom, loop)
            : term_is_pair_of(atom->term, TERM_CARRIED) && (!loop || is_inside(atom->term->operands[0], loop))
                ? trace_carried(tracing, atom, loop)
                : NULL;
        traced = polynomial_add(
            ring, polynomial_add(ring, result, UINT64_MAX, traced ? polynomial_atom(ring, atom) : NULL), 1,
            traced);
        result = traced ? traced : result;
    }
    return result;
}

// Where the polynomial is no help, the high word still shows which pointer was added to.

// The high word of a pointer that is added into a term.
struct trail {
    enum { TRAIL_NONE, TRAIL_WITHOUT_VALUE, TRAIL_POINTER } strength;
    struct term *word; // NULL when there are several, or it is nothing that we can name
};

// Within the way round `loop`, a carried word, the lane's present values do not count.
static struct trail follow(struct tracing *tracing, struct term *term, const struct term *loop)
{
    enum { LOWEST_HIGH_WORD = 0x100 };
    unsigned shift = term->width - 32;
    bool has_value = (!loop || term->kind <= TERM_BANK) && term->known.mask >> shift == UINT32_MAX;
    uint64_t high = term->known.value >> shift;
    struct trail a, b, lost = {has_value ? TRAIL_POINTER : TRAIL_WITHOUT_VALUE};
    if (term == loop)
        return (struct trail){TRAIL_POINTER, term};
    if (has_value && (high < LOWEST_HIGH_WORD || !is_like_pointer(high << 32)))
        return (struct trail){TRAIL_NONE};
    if (tracing->left == 0)
        return lost;
    tracing->left--;
    switch (term->kind) {
    case TERM_BANK:
    case TERM_LOADED:
        return (struct trail){lost.strength, term};
    case TERM_SAME:
    case TERM_HIGH:
    case TERM_PAIR:
        return follow(tracing, term->operands[term->kind == TERM_PAIR], loop);
    case TERM_ADD:
        a = follow(tracing, term->operands[0], loop);
        b = follow(tracing, term->operands[1], loop);
        return a.strength > b.strength ? a : b.strength > a.strength ? b : (struct trail){a.strength};
    case TERM_SELECT:
        if (!loop && term_is_known(term->operands[0]))
            return follow(tracing, term->operands[2 - term->operands[0]->known.value], loop);
        a = follow(tracing, term->operands[1], loop);
        b = follow(tracing, term->operands[2], loop);
        return (struct trail){MAX(a.strength, b.strength), a.word == b.word ? a.word : NULL};
    case TERM_CARRIED:
        if (!term->next || (loop && !is_inside(term, loop)))
            return lost;
        a = follow(tracing, term->first, loop);
        return a.strength && follow(tracing, term->next, term).word != term ? lost : a;
    case TERM_UNKNOWN:
        return lost;
    default:
        return (struct trail){TRAIL_NONE};
    }
}

const struct formula *pointers_traced(struct algebra *algebra, struct term *term)
{
    const struct formula *sum =
        trace(&(struct tracing){algebra, MOST_TRACED}, algebra_of(algebra, term), NULL);
    struct term *high = term->width < 64 || pointer_base(sum)
                            ? NULL
                            : follow(&(struct tracing){algebra, MOST_FOLLOWED}, term, NULL).word,
                *low = high ? term_below(algebra->terms, high) : NULL;
    if (!low)
        return sum;
    // The search that ran out of room has no need of it any more.
    algebra->ring.products_made = MIN(algebra->ring.products_made, (size_t)MOST_PRODUCTS_MADE / 2);
    struct atom *whole = only_atom(algebra_input(algebra, term));
    const struct formula *base = algebra_input(algebra, term_binary(algebra->terms, TERM_PAIR, low, high));
    return whole && base ? remainder_of(&algebra->ring, whole, base, ATOM_REST, NULL) : sum;
}
