// Carries what is known of some terms' bits to the others, forwards and backwards through each operation.
#ifndef ANALYSIS_DERIVE_SOLVER_H
#define ANALYSIS_DERIVE_SOLVER_H

#include "analysis/derive/terms.h"
#include "base/array.h"

struct change {
    struct term *term;
    struct bits before;
    bool was_from_memory;
};

struct solver {
    struct terms *terms;
    // Gives a leaf that the launch determines, or a load whose address is known. False when it cannot.
    bool (*read)(void *context, const struct term *leaf, uint64_t *value);
    // Gives a word of a bank or a special register that `read` could not, for where no register disagrees.
    bool (*presume)(void *context, const struct term *leaf, uint64_t *value);
    // The other way: the bits that all addresses share at which a constant load could have found its value.
    struct bits (*locate)(void *context, const struct term *load);
    void *context;
    size_t settled; // how many of the terms have been looked at
    size_t visits;  // a measure of all its work
    struct term *pending;
    ARRAY(struct change) changes; // the owner frees the items
    size_t kept_changes, kept_terms;
    ARRAY(struct term *) kept_leaves; // that may be read or guessed yet; the owner frees the items
    bool has_conflict, is_reading_memory;
};

// What is known now holds for every lane.
void solver_keep(struct solver *solver);
// Forgets all but what was kept.
void solver_reset(struct solver *solver);
// Works out the terms that were made since the last call.
void solver_settle(struct solver *solver);
// False, with nothing changed, when that contradicts what is known.
bool solver_try(struct solver *solver, struct term *term, struct bits bits);
// Until that is undone. The solver looks at the term anew in the next try.
void solver_forget(struct solver *solver, struct term *term);
// Forgets what was learnt since there were `mark` changes.
void solver_undo(struct solver *solver, size_t mark);
// Tries an estimate for each divisor's inverse, and the present value of each read-only load, or with
// `from_memory` of any load.
void solver_guess(struct solver *solver, bool from_memory);

// The x of `factor` * x = `product`, in as many low bits as that determines.
struct bits bits_divide(struct bits product, uint64_t factor);

static inline unsigned low_bits_known(struct bits bits)
{
    return bits.mask == UINT64_MAX ? 64 : (unsigned)__builtin_ctzll(~bits.mask);
}

#endif
