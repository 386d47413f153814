// Machine instructions of sm_75 to sm_121: what each is, and what it may write. format/sass.md has the
// encodings.
#ifndef SASS_INSTRUCTION_H
#define SASS_INSTRUCTION_H

#include "base/cursor.h"
#include "cubin/storage.h"

enum { INSTRUCTION_SIZE = 16 };

enum family {
    FAMILY_UNKNOWN,
    FAMILY_INTEGER, // moves, logic and comparisons too
    FAMILY_FLOAT,
    FAMILY_LOAD,
    FAMILY_STORE,
    FAMILY_ATOMIC,
    FAMILY_ASYNC_COPY,
    FAMILY_BULK_COPY,
    FAMILY_TENSOR,
    FAMILY_TEXTURE,
    FAMILY_SURFACE,
    FAMILY_BLOCK_BARRIER,
    FAMILY_CLUSTER_BARRIER,
    FAMILY_MBARRIER,
    FAMILY_WARP_SYNC,
    FAMILY_CONTROL, // fences, cache control, sleeping
    FAMILY_BRANCH,
    FAMILY_INDIRECT_BRANCH,
    FAMILY_CALL,
    FAMILY_RETURN,
    FAMILY_EXIT,
    FAMILY_TRAP,
    FAMILY_COUNT
};

// The low nine bits of the instructions that are told apart by name.
enum {
    OP_MOV = 0x002,
    OP_CS2R = 0x005,
    OP_IMAD = 0x024,
    OP_HFMA2 = 0x031,
    OP_HFMA2_MMA = 0x035,
    OP_LDSM = 0x03b,
    OP_STSM = 0x044,
    OP_UMOV = 0x082,
    OP_ULDC = 0x0b9,
    OP_ULDC_INDEXED = 0x0bb,
    OP_BAR = 0x11d,
    OP_LDG_256 = 0x17e,
    OP_STG_256 = 0x17f,
    OP_LD = 0x180,
    OP_LDG = 0x181,
    OP_LDC = 0x182,
    OP_LDL = 0x183,
    OP_LDS = 0x184,
    OP_ST = 0x185,
    OP_STG = 0x186,
    OP_STL = 0x187,
    OP_STS = 0x188,
    OP_ATOM = 0x18a,
    OP_ATOM_CAS = 0x18b,
    OP_ATOMS = 0x18c,
    OP_ATOMS_CAS = 0x18d,
    OP_RED = 0x18e,
    OP_ATOM_FLOAT = 0x1a2,
    OP_ATOMG_FLOAT = 0x1a3,
    OP_RED_FLOAT = 0x1a6,
    OP_SYNCS = 0x1a7,
    OP_ATOMG = 0x1a8,
    OP_ATOMG_CAS = 0x1a9,
    OP_LDCU = 0x1ac,
    OP_LDGSTS = 0x1ae,
    OP_UCGABAR = 0x1c7,
};

// Where the operands that most instructions share begin.
enum { FIELD_DESTINATION = 16, FIELD_A = 24, FIELD_B = 32, FIELD_C = 64, BIT_UNIFORM = 91 };

// A run of instructions as it was loaded.
struct code {
    struct span bytes;
    uint64_t address;
    unsigned sm;
};

struct instruction {
    uint64_t bits[2];
    uint64_t address;
    unsigned sm;
    unsigned operation, form; // bits 0-8, and bits 9-11: which operands are constants or uniform
    const struct opcode *opcode;
    const char *name; // without modifiers; NULL when the family is unknown
    enum family family;
};

// A predicate that an instruction obeys.
struct condition {
    unsigned slot;
    bool negated;
};

struct slot_set {
    uint64_t words[(SLOT_COUNT + 63) / 64];
};

bool sm_is_decoded(unsigned sm);
// False when the code has no instruction there, or is for a target that we do not decode.
bool instruction_at(const struct code *code, uint64_t address, struct instruction *instruction);
// "bulk copy"
const char *family_name(enum family family);
// Never less than what it writes. For a call or an unknown instruction, that is everything.
struct slot_set instruction_writes(const struct instruction *instruction);
struct condition instruction_guard(const struct instruction *instruction);

static inline uint64_t field(const struct instruction *instruction, unsigned first, unsigned count)
{
    unsigned __int128 word = (unsigned __int128)instruction->bits[1] << 64 | instruction->bits[0];
    return (uint64_t)(word >> first) & (UINT64_MAX >> (64 - count));
}

static inline int64_t signed_field(const struct instruction *instruction, unsigned first, unsigned count)
{
    return sign_extend(field(instruction, first, count), count);
}

// The slot that a register field names; SLOT_COUNT for the zero register.
unsigned register_slot(const struct instruction *instruction, unsigned first);
unsigned uniform_slot(const struct instruction *instruction, unsigned first);

static inline bool condition_is_constant(struct condition condition)
{
    return condition.slot % 8 == TRUE_PREDICATE;
}

static inline bool always_holds(struct condition condition)
{
    return condition_is_constant(condition) && !condition.negated;
}

// Adds nothing from SLOT_COUNT on, and stops at the end of the first slot's bank.
void slots_add(struct slot_set *set, unsigned first, unsigned count);
// The lowest slot that both have, or SLOT_COUNT.
unsigned slots_first_common(const struct slot_set *a, const struct slot_set *b);

static inline bool slots_have(const struct slot_set *set, unsigned slot)
{
    return set->words[slot / 64] >> slot % 64 & 1;
}

#endif
