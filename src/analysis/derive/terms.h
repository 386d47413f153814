// Values as the code computes them. Equal terms are one object, which also holds what is known of its bits.
#ifndef ANALYSIS_DERIVE_TERMS_H
#define ANALYSIS_DERIVE_TERMS_H

#include "base/arena.h"
#include "core/memory.h"

enum term_kind {
    TERM_CONSTANT,
    TERM_BANK,    // a word of constant memory; the detail is its address
    TERM_SPECIAL, // the detail is the special register's number
    TERM_UNKNOWN,
    TERM_CARRIED,  // what a slot holds at the top of a loop, in the latest round
    TERM_LOADED,   // one word of a load from the first operand
    TERM_OPAQUE,   // what one instruction makes of its operands, in a way that is not modelled
    TERM_SHUFFLED, // what the first operand is in the lane that the second names
    TERM_SHARED,   // whether thread indices and the launch prove the operand the same in all of the warp
    // Division by a variable begins with these three, whose last bits only the hardware knows.
    TERM_TO_FLOAT,
    TERM_RECIPROCAL,
    TERM_INVERSE, // about 2^32 over the first operand

    TERM_SAME,
    TERM_ADD,
    TERM_MULTIPLY,
    TERM_AND,
    TERM_OR,
    TERM_XOR,
    TERM_SHIFT_LEFT, // shifts go on past the width
    TERM_SHIFT_RIGHT,
    TERM_SHIFT_SIGNED,
    TERM_ZERO_EXTEND,
    TERM_SIGN_EXTEND,
    TERM_LOW,
    TERM_HIGH,
    TERM_PAIR,   // low word, high word
    TERM_SELECT, // a predicate, what it gives if true, and if false
    TERM_EQUAL,
    TERM_LESS,
    TERM_LESS_SIGNED,
    TERM_COUNT_BITS,
    TERM_FIND_BIT,
    TERM_REVERSE_BITS,
    TERM_CARRY, // out of the low word of a sum; the detail is an `enum carry`
};

// A sum of three gives two carries, and only their total is known.
enum carry { CARRY_ONLY, CARRY_FIRST, CARRY_SECOND };

// Where a leaf arose.
struct birth {
    struct scene *scene;
    uint32_t number; // of the instruction
    uint32_t slot;
};

struct load {
    enum space space;
    uint8_t bank, size, word;
    bool is_signed, is_read_only;
    bool is_exact; // memory surely has the value still
};

struct bits {
    uint64_t value, mask; // the mask has those that are known; the others are 0
};

enum { MOST_OPERANDS = 3 };

struct term {
    enum term_kind kind;
    unsigned width; // 1, 32 or 64
    struct term *operands[MOST_OPERANDS];
    uint64_t detail;
    struct birth birth;
    struct load load;
    struct term *first, *next; // of a carried one: on entering its loop, and for the round after. May be NULL
    unsigned loop_depth;       // it changes in that many of the loops around the instruction of interest
    bool is_from_stack;        // it may be an address in the stack
    bool is_from_window;       // or its low word may be that of one in bank 0
    bool is_per_lane;          // it may differ between the lanes of a warp
    uint16_t kept_in;          // 1 + the register that holds it where the lane stands, or 0
    uint32_t index;            // in the list of all
    struct term *same_hash;
    struct term *first_user, *next_user[MOST_OPERANDS];

    // For solver.c.
    struct bits known;
    struct term *next_pending;
    bool is_pending, is_from_memory, is_related;
    bool is_contested; // a choice whose result says nothing of its condition
};

enum { MOST_TERMS = 7000, TERM_BUCKETS = 4096 };

struct terms {
    struct arena arena;
    struct term *all[MOST_TERMS]; // operands come first, but for a TERM_SAME
    size_t count, room;           // the owner may keep some of the room for later
    uint32_t window_word;         // where bank 0 has its own address
    struct term *buckets[TERM_BUCKETS];
    struct term nothing; // stands for any term that there was no room for. Nothing is ever known of it
};

void terms_init(struct terms *terms, uint32_t window_word);
// The one that equals the model in kind, width, operands, detail and birth.
struct term *term_intern(struct terms *terms, const struct term *model);
// A carried term turned out not to change.
void term_make_same(struct term *term, struct term *other);

// These simplify.
struct term *term_constant(struct terms *terms, unsigned width, uint64_t value);
struct term *term_unary(struct terms *terms, enum term_kind kind, struct term *a);
struct term *term_binary(struct terms *terms, enum term_kind kind, struct term *a, struct term *b);
struct term *term_with(struct terms *terms, enum term_kind kind, struct term *a, uint64_t constant);
struct term *term_select(struct terms *terms, struct term *condition, struct term *a, struct term *b);
struct term *term_not(struct terms *terms, struct term *a);
struct term *term_negate(struct terms *terms, struct term *a);

// The result of an operation, from TERM_SAME on, for these values of its operands.
uint64_t term_compute(const struct term *term, const uint64_t values[MOST_OPERANDS]);

static inline unsigned operand_index(const struct term *user, const struct term *term)
{
    return user->operands[0] == term ? 0 : user->operands[1] == term ? 1 : 2;
}

// The next in the list of a term's users.
static inline struct term *term_next_user(const struct term *term, const struct term *user)
{
    return user->next_user[operand_index(user, term)];
}

static inline uint64_t width_mask(unsigned width)
{
    return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

static inline bool term_is_known(const struct term *term)
{
    return term->known.mask == width_mask(term->width);
}

static inline bool term_is(const struct term *term, uint64_t constant)
{
    return term->kind == TERM_CONSTANT && term->detail == (constant & width_mask(term->width));
}

static inline bool term_is_negation(const struct term *term)
{
    return term->kind == TERM_XOR && term_is(term->operands[1], UINT64_MAX);
}

#endif
