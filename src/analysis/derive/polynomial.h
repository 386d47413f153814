// Sums of products in one form each, so that equal ones can be seen to be. They are formulas whose factors
// are atoms. NULL stands for one that is too large, and comes out of any operation that it goes into.
#ifndef ANALYSIS_DERIVE_POLYNOMIAL_H
#define ANALYSIS_DERIVE_POLYNOMIAL_H

#include "analysis/derive/formula.h"
#include "analysis/derive/terms.h"

enum { MOST_PRODUCTS = 48, MOST_ATOMS = 512, MOST_PRODUCTS_MADE = 100000 };

// An input that the code does not compute. It is `whole` over `step`, or without a step just that.
enum atom_role { ATOM_PLAIN, ATOM_ROUNDS, ATOM_ADVANCE, ATOM_REST };

struct atom {
    struct factor factor; // first, so that a factor leads back to its atom
    struct term *term;    // that has its value, or NULL. Inputs differ by this
    enum atom_role role;
    const struct formula *whole, *step;
    const struct formula *low; // of one with 64 bits: its low word
    unsigned serial;
    unsigned size; // how many factors it takes to write
    bool has_load;

    // For values.c and inputs.c.
    struct bits known;
    bool is_from_memory, is_visited;
    const struct factor *exported;
};

struct ring {
    struct arena arena;
    struct atom *atoms[MOST_ATOMS];
    unsigned atom_count;
    size_t products_made;
};

const struct formula *polynomial_constant(struct ring *ring, unsigned bits, uint64_t value);
// The one atom that equals the model.
const struct formula *polynomial_atom(struct ring *ring, const struct atom *model);
// a + factor * b
const struct formula *polynomial_add(struct ring *ring, const struct formula *a, uint64_t factor,
                                     const struct formula *b);
const struct formula *polynomial_multiply(struct ring *ring, const struct formula *a,
                                          const struct formula *b);
// Just that product, without its coefficient and its factor number `skipped`, if it has one.
const struct formula *polynomial_of_product(struct ring *ring, unsigned bits, const struct product *product,
                                            unsigned skipped);
// The low word of one with 64 bits.
const struct formula *polynomial_low(struct ring *ring, const struct formula *wide);
// The products that both have.
const struct formula *polynomial_common(struct ring *ring, const struct formula *a, const struct formula *b);

bool polynomials_equal(const struct formula *a, const struct formula *b);
bool polynomial_is_constant(const struct formula *polynomial, int64_t *value);
bool polynomial_has(const struct formula *polynomial, const struct atom *atom);
// The coefficient of the product with those factors, or 0.
int64_t polynomial_coefficient(const struct formula *polynomial, const struct product *like);

static inline struct atom *atom_of(const struct factor *factor)
{
    return (struct atom *)factor;
}

// NULL unless the product is one atom, as it stands.
static inline struct atom *lone_atom(const struct product *product)
{
    return product->coefficient == 1 && product->factor_count == 1 ? atom_of(product->factors[0]) : NULL;
}

static inline struct atom *only_atom(const struct formula *polynomial)
{
    return polynomial && polynomial->count == 1 ? lone_atom(polynomial->products) : NULL;
}

#endif
