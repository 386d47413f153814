// A machine instruction of sm_75 to sm_121, decoded. Nothing outside the decoder looks at its bits.
// format/sass.md has the encodings, and the order and meaning of each operation's sources.
#ifndef SASS_INSTRUCTION_H
#define SASS_INSTRUCTION_H

#include "base/cursor.h"
#include "core/memory.h"
#include "sass/slots.h"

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

// What an instruction does with its sources. Opcodes that do the same, such as IADD3 and UIADD3, share one.
enum sass_operation {
    OPERATION_UNKNOWN, // and so are its sources and modifiers
    OPERATION_MOVE,
    OPERATION_SELECT,
    OPERATION_ADD,
    OPERATION_MULTIPLY_ADD,
    OPERATION_SHIFT_ADD,
    OPERATION_SHIFT,
    OPERATION_LOGIC,
    OPERATION_PERMUTE,
    OPERATION_MIN_MAX,
    OPERATION_ADD_MIN_MAX,
    OPERATION_ABSOLUTE,
    OPERATION_EXTEND,
    OPERATION_BIT_MASK,
    OPERATION_COUNT_BITS,
    OPERATION_FIND_BIT,
    OPERATION_REVERSE_BITS,
    OPERATION_COMPARE,
    OPERATION_PREDICATE_LOGIC,
    OPERATION_PACK_PREDICATES,
    OPERATION_UNPACK_PREDICATES,
    OPERATION_VOTE,
    OPERATION_SHUFFLE,
    OPERATION_LOAD,
    OPERATION_STORE,
    OPERATION_LOAD_MATRIX,
    OPERATION_STORE_MATRIX,
    OPERATION_ATOMIC,
    OPERATION_COPY,
    OPERATION_BULK_COPY,
    OPERATION_TENSOR_COPY,
    OPERATION_MATCH,
    OPERATION_REDUCE,
    OPERATION_BRANCH, // or an exit, which is taken if its guard holds, and its source if it has one
    OPERATION_SLEEP,
    OPERATION_WARP_SYNC,
    OPERATION_BARRIER,
    OPERATION_ARRIVE, // at an mbarrier
    OPERATION_TEST_PHASE,
    OPERATION_ALLOCATE_COLUMNS, // of tensor memory
    OPERATION_TO_FLOAT,
    OPERATION_RECIPROCAL,
    OPERATION_TO_INTEGER,
    OPERATION_COMPARE_FLOATS,
    OPERATION_FLOAT, // any other on floats: its sources are known, but not what it makes of them
};

// In the order in which they are written.
enum modifier {
    MODIFIER_NONE,
    MODIFIER_LT,
    MODIFIER_EQ,
    MODIFIER_LE,
    MODIFIER_GT,
    MODIFIER_NE,
    MODIFIER_GE,
    MODIFIER_FALSE,
    MODIFIER_TRUE,
    MODIFIER_UNORDERED, // the comparison also holds for a NaN
    MODIFIER_ARRIVE,    // and go on
    MODIFIER_LEFT,
    MODIFIER_RIGHT,
    MODIFIER_WRAP,
    MODIFIER_ADD,
    MODIFIER_MIN,
    MODIFIER_MAX,
    MODIFIER_INC,
    MODIFIER_DEC,
    MODIFIER_EXCHANGE,
    MODIFIER_COMPARE_AND_SWAP,
    MODIFIER_AND,
    MODIFIER_OR,
    MODIFIER_XOR,
    MODIFIER_ALL,
    MODIFIER_ANY,
    MODIFIER_INDEX,
    MODIFIER_UP,
    MODIFIER_DOWN,
    MODIFIER_BUTTERFLY,
    MODIFIER_BYTE_1,
    MODIFIER_BYTE_2,
    MODIFIER_BYTE_3,
    MODIFIER_FROM_TOP,
    MODIFIER_SIGNED,
    MODIFIER_FLOAT,
    MODIFIER_64,
    MODIFIER_HIGH,
    MODIFIER_CARRY, // continues an operation on lower words
    MODIFIER_SIGN_EXTEND,
    MODIFIER_FLUSH, // subnormal numbers to zero
    MODIFIER_COUNT
};

enum operand_kind {
    OPERAND_DISCARDED, // a result that goes to RZ or PT
    OPERAND_REGISTER,  // uniform or not, as its slot says
    OPERAND_PREDICATE,
    OPERAND_IMMEDIATE, // the zero register too
    OPERAND_CONSTANT,
    OPERAND_SPECIAL, // such as a thread's index
};

struct operand {
    enum operand_kind kind;
    uint16_t slot;
    uint8_t count; // of 32-bit words, or of predicates
    uint8_t bank;
    bool negated, inverted; // -x; and ~x, or !p
    bool absolute;          // |x|, of a float; before any negation
    uint64_t value;         // an immediate, the offset in the bank, or the special register's number
};

// A predicate that an instruction obeys.
struct condition {
    unsigned slot;
    bool negated;
};

enum access_kind { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC };

// What lies at an address.
enum access_role {
    ROLE_DATA,
    ROLE_MULTIMEM, // data on each of several GPUs
    ROLE_BULK,     // a run of data. The size is the least that it can be; a source has the number of those
    ROLE_TILE,     // the same, but the tensor map has its size
    ROLE_TENSOR_MAP,
    ROLE_MBARRIER,
};

// The address is base * scale + uniform + offset. A slot of SLOT_COUNT stands for zero.
struct memory_operand {
    enum access_kind kind;
    enum access_role role;
    enum space space;
    unsigned size;
    unsigned base, uniform;
    bool base_is_pair, uniform_is_pair;
    unsigned scale;
    int64_t offset;
    unsigned bank;              // in constant space
    struct condition condition; // besides the guard: lanes where it fails get zeros, and touch no memory
    uint32_t lanes;             // those that supply an address
    bool low_bits_are_count;    // of bytes to fill with zeros, so they say nothing of alignment
    bool is_strong;             // a load that is volatile, or has acquire or relaxed order
    bool is_read_only;          // a load of what does not change while the kernel runs
};

enum { MOST_DESTINATIONS = 4, MOST_SOURCES = 5, MOST_ACCESSES = 3, MOST_TENSOR_RANK = 5 };

struct instruction {
    uint64_t address;
    uint64_t bits[2];
    const char *name; // without modifiers; NULL when the family is unknown
    enum family family;
    enum sass_operation operation;
    uint64_t modifiers; // a bit for each
    struct condition guard;
    unsigned destination_count, source_count, access_count;
    // Registers, then predicates. Never less than it writes: everything, for a call or an unknown family.
    struct operand destinations[MOST_DESTINATIONS];
    struct operand sources[MOST_SOURCES];          // besides the registers of an address
    struct memory_operand accesses[MOST_ACCESSES]; // a copy has several: it reads first, and signals last
    uint64_t target;                               // of a branch, a relative call or a BSSY
    bool has_target;
    bool falls_through; // the next instruction can follow it
    bool waits;         // it holds its warp until others arrive
};

// A run of instructions as it was loaded.
struct code {
    struct span bytes;
    uint64_t address;
    unsigned sm;
};

bool sm_is_decoded(unsigned sm);
// False when the code has no instruction there, or is for a target that we do not decode.
bool instruction_at(const struct code *code, uint64_t address, struct instruction *instruction);
// Of a relative call, or an absolute one in loaded code. False for a call through a register.
bool call_target(const struct instruction *call, unsigned sm, uint64_t *target);
// The slots of all its destinations.
struct slot_set instruction_writes(const struct instruction *instruction);
// Those of its addresses, and of the sources that we decode.
struct slot_set instruction_reads(const struct instruction *instruction);
// The registers that the address is made from.
struct slot_set address_slots(const struct memory_operand *operand);

// "bulk copy"
const char *family_name(enum family family);
const char *modifier_name(enum modifier modifier);
const char *access_kind_name(enum access_kind kind);
// "tensor_map"
const char *access_role_name(enum access_role role);
// What its address must be a multiple of.
unsigned access_alignment(const struct memory_operand *operand);

static inline bool has_modifier(const struct instruction *instruction, enum modifier modifier)
{
    return instruction->modifiers >> modifier & 1;
}

static inline bool stores_to_stack(const struct instruction *instruction)
{
    return instruction->family == FAMILY_STORE && instruction->access_count &&
           instruction->accesses->space == SPACE_LOCAL;
}

static inline bool condition_is_constant(struct condition condition)
{
    return condition.slot % 8 == TRUE_PREDICATE;
}

static inline bool always_holds(struct condition condition)
{
    return condition_is_constant(condition) && !condition.negated;
}

#endif
