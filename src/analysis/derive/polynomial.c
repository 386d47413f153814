#include "analysis/derive/polynomial.h"

// A polynomial in the making.
struct builder {
    unsigned bits;
    struct product products[MOST_PRODUCTS];
    size_t count;
    bool overflowed;
};

// By their atoms, with the constant last.
static int compare_products(const struct product *a, const struct product *b)
{
    for (unsigned i = 0; i < a->factor_count && i < b->factor_count; i++)
        if (a->factors[i] != b->factors[i])
            return COMPARE(atom_of(a->factors[i])->serial, atom_of(b->factors[i])->serial);
    return COMPARE(b->factor_count, a->factor_count);
}

static void begin(struct builder *builder, unsigned bits)
{
    builder->bits = bits;
    builder->count = 0;
    builder->overflowed = false;
}

static void add_product(struct builder *builder, const struct product *product, uint64_t factor)
{
    struct product *place = builder->products + builder->count, *end = place;
    while (place > builder->products && compare_products(place - 1, product) >= 0)
        place--;
    if (place == end || compare_products(place, product) != 0) {
        if ((builder->overflowed |= builder->count == MOST_PRODUCTS))
            return;
        memmove(place + 1, place, (size_t)(end++ - place) * sizeof *place);
        *place = *product;
        place->coefficient = 0;
        builder->count++;
    }
    place->coefficient =
        sign_extend((uint64_t)place->coefficient + (uint64_t)product->coefficient * factor, builder->bits);
    if (place->coefficient == 0) {
        memmove(place, place + 1, (size_t)(end - place - 1) * sizeof *place);
        builder->count--;
    }
}

static const struct formula *finish(struct ring *ring, const struct builder *builder)
{
    ring->products_made += builder->count + 1;
    struct formula *formula = builder->overflowed || ring->products_made > MOST_PRODUCTS_MADE
                                  ? NULL
                                  : ARENA_NEW(&ring->arena, struct formula, 1);
    struct product *products = formula ? ARENA_NEW(&ring->arena, struct product, builder->count + 1) : NULL;
    if (!products)
        return NULL;
    memcpy(products, builder->products, builder->count * sizeof *products);
    *formula = (struct formula){builder->bits, products, builder->count};
    return formula;
}

static const struct formula *single(struct ring *ring, unsigned bits, const struct product *product)
{
    struct builder builder;
    begin(&builder, bits);
    add_product(&builder, product, 1);
    return finish(ring, &builder);
}

const struct formula *polynomial_constant(struct ring *ring, unsigned bits, uint64_t value)
{
    return single(ring, bits, &(struct product){(int64_t)value});
}

bool polynomials_equal(const struct formula *a, const struct formula *b)
{
    if (a == b || !a || !b || a->count != b->count || a->bits != b->bits)
        return a == b;
    for (size_t i = 0; i < a->count; i++)
        if (a->products[i].coefficient != b->products[i].coefficient ||
            compare_products(&a->products[i], &b->products[i]))
            return false;
    return true;
}

static bool atoms_equal(const struct atom *a, const struct atom *b)
{
    const struct factor *x = &a->factor, *y = &b->factor;
    return x->kind == y->kind && x->bits == y->bits && a->role == b->role &&
           (x->kind == FACTOR_INPUT ? a->term == b->term
                                    : x->is_signed == y->is_signed && polynomials_equal(x->left, y->left) &&
                                          polynomials_equal(x->right, y->right));
}

static void measure(struct atom *atom, const struct formula *side)
{
    for (size_t i = 0; side && i < side->count; i++)
        for (unsigned j = 0; j < side->products[i].factor_count; j++) {
            const struct atom *part = atom_of(side->products[i].factors[j]);
            atom->size = MIN(atom->size + part->size, (unsigned)UINT16_MAX);
            atom->has_load |= part->has_load;
        }
}

const struct formula *polynomial_atom(struct ring *ring, const struct atom *model)
{
    const struct factor *factor = &model->factor;
    if (factor->kind != FACTOR_INPUT && (!factor->left || (factor->kind >= FACTOR_DIVIDE && !factor->right)))
        return NULL;
    struct atom *atom = NULL;
    for (unsigned i = 0; i < ring->atom_count && !atom; i++)
        atom = atoms_equal(ring->atoms[i], model) ? ring->atoms[i] : NULL;
    if (!atom) {
        if (ring->atom_count == MOST_ATOMS || !(atom = arena_copy(&ring->arena, model, 1, sizeof *model)))
            return NULL;
        ring->atoms[atom->serial = ring->atom_count++] = atom;
        atom->size = factor->kind != FACTOR_SIGNED && factor->kind != FACTOR_UNSIGNED;
        measure(atom, factor->left);
        measure(atom, factor->right);
    }
    atom->term = atom->term ? atom->term : model->term;
    return single(ring, factor->bits, &(struct product){1, 1, {&atom->factor}});
}

const struct formula *polynomial_add(struct ring *ring, const struct formula *a, uint64_t factor,
                                     const struct formula *b)
{
    if (!a || !b || b->count == 0)
        return b ? a : NULL;
    struct builder builder;
    begin(&builder, a->bits);
    memcpy(builder.products, a->products, (builder.count = a->count) * sizeof *a->products);
    for (size_t i = 0; i < b->count; i++)
        add_product(&builder, &b->products[i], factor);
    return finish(ring, &builder);
}

static bool multiply_products(const struct product *a, const struct product *b, struct product *product)
{
    *product = (struct product){a->coefficient};
    if (a->factor_count + b->factor_count > MOST_FACTORS)
        return false;
    for (unsigned i = 0, j = 0; i < a->factor_count || j < b->factor_count;)
        product->factors[product->factor_count++] =
            j == b->factor_count ||
                    (i < a->factor_count && atom_of(a->factors[i])->serial < atom_of(b->factors[j])->serial)
                ? a->factors[i++]
                : b->factors[j++];
    return true;
}

const struct formula *polynomial_multiply(struct ring *ring, const struct formula *a, const struct formula *b)
{
    if (!a || !b || a->count * b->count > (size_t)4 * MOST_PRODUCTS)
        return NULL;
    struct builder builder;
    begin(&builder, a->bits);
    for (size_t i = 0; i < a->count; i++)
        for (size_t j = 0; j < b->count; j++) {
            struct product product;
            builder.overflowed |= !multiply_products(&a->products[i], &b->products[j], &product);
            add_product(&builder, &product, (uint64_t)b->products[j].coefficient);
        }
    ring->products_made += a->count * b->count;
    return finish(ring, &builder);
}

const struct formula *polynomial_of_product(struct ring *ring, unsigned bits, const struct product *product,
                                            unsigned skipped)
{
    struct product rest = {1};
    for (unsigned i = 0; i < product->factor_count; i++)
        if (i != skipped)
            rest.factors[rest.factor_count++] = product->factors[i];
    return single(ring, bits, &rest);
}

const struct formula *polynomial_low(struct ring *ring, const struct formula *wide)
{
    const struct formula *sum = wide ? polynomial_constant(ring, 32, 0) : NULL;
    for (size_t i = 0; sum && i < wide->count; i++) {
        const struct product *product = &wide->products[i];
        const struct formula *low =
            product->factor_count ? atom_of(product->factors[0])->low : polynomial_constant(ring, 32, 1);
        for (unsigned j = 1; j < product->factor_count; j++)
            low = polynomial_multiply(ring, low, atom_of(product->factors[j])->low);
        sum = polynomial_add(ring, sum, (uint64_t)product->coefficient, low);
    }
    return sum;
}

int64_t polynomial_coefficient(const struct formula *polynomial, const struct product *like)
{
    for (size_t i = 0; i < polynomial->count; i++)
        if (compare_products(&polynomial->products[i], like) == 0)
            return polynomial->products[i].coefficient;
    return 0;
}

const struct formula *polynomial_common(struct ring *ring, const struct formula *a, const struct formula *b)
{
    if (!a || !b)
        return NULL;
    struct builder builder;
    begin(&builder, a->bits);
    for (size_t i = 0; i < a->count; i++)
        if (polynomial_coefficient(b, &a->products[i]) == a->products[i].coefficient)
            add_product(&builder, &a->products[i], 1);
    return finish(ring, &builder);
}

bool polynomial_is_constant(const struct formula *polynomial, int64_t *value)
{
    *value = polynomial && polynomial->count ? polynomial->products->coefficient : 0;
    return polynomial && (polynomial->count == 0 || polynomial->products->factor_count == 0);
}

bool polynomial_has(const struct formula *polynomial, const struct atom *atom)
{
    for (size_t i = 0; i < polynomial->count; i++)
        for (unsigned j = 0; j < polynomial->products[i].factor_count; j++)
            if (polynomial->products[i].factors[j] == &atom->factor)
                return true;
    return false;
}
