// A value as a sum of products of the things that it came from. It holds for one lane: choices that the lane
// is known to have made are gone from it.
#ifndef ANALYSIS_DERIVE_FORMULA_H
#define ANALYSIS_DERIVE_FORMULA_H

#include "core/memory.h"
#include "eval/program.h"

enum input_kind {
    INPUT_ARGUMENT,
    INPUT_LOADED,
    INPUT_THREAD,
    INPUT_BLOCK,
    INPUT_DIMENSION,
    INPUT_COUNTER,
    INPUT_UNKNOWN,
};

// How a value was found. Later ones are weaker.
enum number_evidence {
    EVIDENCE_STATE,   // registers, the launch and constant banks determine it
    EVIDENCE_MEMORY,  // memory holds it now, and nothing disagrees
    EVIDENCE_PARTIAL, // only its low bits are determined; the value is the smallest that has them
    EVIDENCE_NONE,
};

struct number {
    int64_t value; // extended to 64 bits, as the code takes it
    enum number_evidence evidence;
    unsigned known_bits; // with EVIDENCE_PARTIAL
};

struct input {
    enum input_kind kind;
    const char *name; // "table.cells", "arg1+16", "threadIdx.x", "id"; never NULL
    unsigned size;    // in bytes
    struct number number;
    bool is_pointer, is_unsigned;
    bool is_nameless; // its name is made up, and means nothing outside its formula

    uint32_t argument, offset;       // of an argument: which parameter, from 0, and where in it
    uint32_t parameter_offset;       // and the same byte, counted from the first parameter
    const struct given_array *array; // whose descriptor holds it, or NULL
    bool is_wrap;                    // it is that extent for an index below zero, and else zero

    const struct formula *source; // of a loaded one: its address; or NULL
    const char *element;          // "ids[1]"; or NULL
    enum space space;
    bool has_address;
    uint64_t address;

    const struct place *place; // the instruction that gave it, or its loop; or NULL
    const char *meaning;       // of a value that is no variable's, such as "the rounds of the loop"; or NULL
};

enum factor_kind {
    FACTOR_INPUT,
    FACTOR_SIGNED,   // `left`, which has 32 bits, extended to 64
    FACTOR_UNSIGNED, // likewise
    FACTOR_DIVIDE,
    FACTOR_SHIFT_LEFT,
    FACTOR_SHIFT_RIGHT,
    FACTOR_AND,
    FACTOR_OR,
    FACTOR_XOR,
    FACTOR_MIN,
    FACTOR_MAX,
};

struct factor {
    enum factor_kind kind;
    const struct input *input;
    const struct formula *left, *right;
    unsigned bits;  // of its result, which is cut to that
    bool is_signed; // how it takes `left` and `right`
    struct number number;
};

enum { MOST_FACTORS = 5 };

struct product {
    int64_t coefficient;
    unsigned factor_count; // 0 for a constant
    const struct factor *factors[MOST_FACTORS];
};

// Equal factors, and equal inputs, are the same object in all formulas of one derivation.
struct formula {
    unsigned bits; // 32 or 64: the sum wraps there
    const struct product *products;
    size_t count;
    struct number number;
    const struct input *base; // the pointer that the rest is added to, or NULL. It is one of the products
};

// What an operation gives for these values of its sides. False for a division by zero.
bool factor_apply(const struct factor *factor, int64_t left, int64_t right, int64_t *result);
// Whether the operation takes its operands without their signs.
bool factor_ignores_sign(const struct factor *factor);
// Whether an operation on two values has another result than it would have without a limit to its width.
bool factor_wraps(const struct factor *factor);
// What the formula would give if the input had that value. False when it needs a value that is not known.
bool formula_if(const struct formula *formula, const struct input *input, int64_t value, int64_t *result);
// The sum of its products if nothing wrapped, with its factors taken as signed or not. False when one is not
// known, or the sum is beyond 128 bits.
bool formula_exact(const struct formula *formula, bool is_signed, __int128 *sum);

// Whether it is in the range where a process has its memory, and no index or size is.
static inline bool is_like_pointer(uint64_t value)
{
    return value >> 32 && !(value >> 48);
}

static inline bool number_is_known(struct number number)
{
    return number.evidence <= EVIDENCE_MEMORY;
}

#endif
