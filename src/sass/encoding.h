// The decoder's tables, and the reader of an instruction's bits. Only for the files of this folder.
#ifndef SASS_ENCODING_H
#define SASS_ENCODING_H

#include "sass/instruction.h"

// Where the fields that most instructions share begin.
enum {
    FIELD_GUARD = 12,
    FIELD_DESTINATION = 16,
    FIELD_A = 24,
    FIELD_B = 32,
    FIELD_C = 64,
    FIELD_PREDICATE = 87,
    BIT_UNIFORM = 91,
};

// How many registers the result takes.
enum result {
    RESULT_NONE,
    RESULT_1,
    RESULT_2,
    RESULT_4,
    RESULT_BY_BIT_73, // two if that bit is set
    RESULT_BY_BIT_74,
    RESULT_BY_BIT_80,
    RESULT_MOVE,
    RESULT_SELECT,
    RESULT_CONVERSION,
    RESULT_ACCESS, // as many as the memory access is wide
    RESULT_MATRIX_LOAD,
    RESULT_UNIFORM_LOAD,
    RESULT_TWO_PAIRS,
    RESULT_TWO_QUADS,
    RESULT_HALF_MATRIX,
    RESULT_DOUBLE_MATRIX,
    RESULT_GROUP_MATRIX,
    RESULT_TENSOR_MEMORY,
    RESULT_MBARRIER,
    RESULT_128,
};

enum {
    WRITES_P = 1,  // the predicate in bits 81-83
    WRITES_PP = 3, // and the one in bits 84-86
    WRITES_ALL_P = 4,
    UNIFORM_RESULT = 8,
    UNIFORM_PREDICATES = 16,
    UNIFORM_SOURCES = 32, // the guard too
    UNIFORM = UNIFORM_RESULT | UNIFORM_PREDICATES | UNIFORM_SOURCES,
    WRITES_P_PAST_FORM_1 = 64,
    RELATIVE_TARGET = 128,
    WRITES_P_IN_FORM_2 = 256,
    WRITES_P_BY_BIT_65 = 512,
};

enum source_kind {
    SOURCE_NONE,
    SOURCE_A,
    SOURCE_B, // a register, an immediate or a constant, as the form says
    SOURCE_C,
    SOURCE_REGISTER,
    SOURCE_DATA,        // registers, as wide as the memory access
    SOURCE_MATRIX_DATA, // a register for each matrix
    SOURCE_NUMBER,
    SOURCE_SPECIAL,
    SOURCE_PREDICATE,
    SOURCE_UNIFORM_PREDICATE,
    SOURCE_EITHER_PREDICATE, // uniform if the bit before it is set
    SOURCE_ALL_PREDICATES,
    SOURCE_SPLIT_TABLE, // a truth table in bits 64-66 and 72-76
    SOURCE_ALL_LANES,   // a full mask, which takes no bits
    SOURCE_COORDINATES, // of a tensor copy; `first` registers come before them
};

enum {
    NEGATABLE = 1,  // which inverts, with MODIFIER_CARRY
    INVERTIBLE = 2, // by the same bit
    PAIR = 4,       // with MODIFIER_64
    ALWAYS_PAIR = 8,
    SIGNED_IMMEDIATE = 16, // in a pair; without this, one that has its top bit set is not decoded
    UNUSED = 32,           // it must be the zero register, and is not listed
    FLOATING = 64,         // it may be negated or made absolute. In a pair, an immediate is the upper word
    SKIPPED = 128,         // bits that change no operand
};

struct source_field {
    uint8_t kind, flags;
    uint8_t first, count; // bits, for the kinds that have no place of their own
};

// The modifier applies when the field has the value. Other values of a field of several bits must be
// listed too, or be zero. A field of no bits always applies.
struct modifier_field {
    uint8_t modifier, first, count, value;
};

// One way to encode an operation. It fits an instruction only if it accounts for every bit.
struct layout {
    enum sass_operation operation;
    uint8_t forms; // a bit for each
    struct source_field sources[MOST_SOURCES];
    const struct modifier_field *modifiers[2]; // lists that end with zeros
    uint64_t ones;    // from bit 64: those that must be set. What no field takes must otherwise be clear
    uint64_t ignored; // from bit 64: caching and ordering, which change no operand
    uint8_t first_sm, last_sm;
};

enum address_style {
    ADDRESS_WIDE,
    ADDRESS_NARROW,
    ADDRESS_MATRIX,
    ADDRESS_CONSTANT,
    ADDRESS_COPY,
    ADDRESS_MBARRIER,
    ADDRESS_REMOTE, // a pair of registers: the data's place in another block, and an mbarrier there
    ADDRESS_BULK,
    ADDRESS_BULK_PREFETCH,
    ADDRESS_TENSOR_MAP, // alone
    ADDRESS_TENSOR_LOAD,
    ADDRESS_TENSOR_STORE,
};

enum size_code {
    SIZE_PLAIN,
    SIZE_8,
    SIZE_16,
    SIZE_32,
    SIZE_128,
    SIZE_COPY,
    SIZE_ATOMIC,
    SIZE_SHARED_ATOMIC,
    SIZE_FLOAT_ATOMIC,
    SIZE_REMOTE,
};

// Where a memory instruction keeps its address and its size.
struct addressing {
    enum address_style style;
    enum space space;
    enum size_code size;
    // The bits that say that the uniform register is a descriptor, and that the base is a pair: before
    // sm_100, and from it.
    uint8_t descriptor[2], pair[2];
    uint8_t condition;    // where a load has its second predicate, or 0
    uint8_t offset_bits;  // of an offset that counts in units of the size, or in a constant bank
    uint8_t forms;        // in constant space: those that name their bank
    bool has_long_offset; // when there is no uniform register
    bool has_order;
    bool has_uniform_index;
    enum access_role role; // of its first access
};

struct opcode {
    uint16_t code;
    const char *name;
    uint8_t family, result;
    uint16_t flags;
    uint8_t first_sm, last_sm;    // 0 for no limit
    const struct layout *layouts; // ends with zeros; NULL when only its writes are known
    const struct addressing *addressing;
};

// Remembers which bits have been given a meaning.
struct reader {
    unsigned __int128 word, taken;
    unsigned sm, form;
    const struct opcode *opcode;
};

enum { OPCODE_BITS = 9, FORM_BITS = 3 };

// One that we do not know has FAMILY_UNKNOWN, and no name.
const struct opcode *opcode_find(unsigned code, unsigned form, unsigned sm);

// Where control goes after an instruction, which is all that building a graph needs of it.
struct steering {
    uint64_t target;
    bool has_target, falls_through;
};

// The steps of instruction_at, in order. The offset must be that of an instruction.
struct reader reader_at(const struct code *code, uint64_t offset);
struct steering decode_steering(const struct reader *reader, uint64_t address);
void decode_accesses(struct reader *reader, struct instruction *instruction);
void decode_destinations(struct reader *reader, struct instruction *instruction);
// All but the sources, which take longest. The reader can go on to them.
struct reader decode_outline(const struct code *code, uint64_t offset, struct instruction *instruction);
void decode_sources(const struct reader *reader, struct instruction *instruction);

static inline bool is_jump(enum family family)
{
    return family == FAMILY_BRANCH || family == FAMILY_INDIRECT_BRANCH || family == FAMILY_RETURN ||
           family == FAMILY_EXIT;
}

static inline bool sm_is_within(unsigned sm, unsigned first, unsigned last)
{
    return sm >= first && (!last || sm <= last);
}

static inline uint64_t peek(const struct reader *reader, unsigned first, unsigned count)
{
    return (uint64_t)(reader->word >> first & (((unsigned __int128)1 << count) - 1));
}

static inline uint64_t take(struct reader *reader, unsigned first, unsigned count)
{
    reader->taken |= (((unsigned __int128)1 << count) - 1) << first;
    return peek(reader, first, count);
}

static inline int64_t take_signed(struct reader *reader, unsigned first, unsigned count)
{
    return sign_extend(take(reader, first, count), count);
}

// The slot that a register field names; SLOT_COUNT for the zero register.
static inline unsigned take_register(struct reader *reader, unsigned first, bool is_uniform)
{
    unsigned width = is_uniform && reader->sm < 100 ? 6 : 8, number = (unsigned)take(reader, first, width);
    return number == (1U << width) - 1 ? SLOT_COUNT
                                       : (is_uniform ? SLOTS_UNIFORM_REGISTERS : SLOTS_REGISTERS) + number;
}

static inline unsigned predicate_bank(bool is_uniform)
{
    return is_uniform ? SLOTS_UNIFORM_PREDICATES : SLOTS_PREDICATES;
}

static inline struct condition take_condition(struct reader *reader, unsigned first, bool is_uniform)
{
    unsigned bits = (unsigned)take(reader, first, 4);
    return (struct condition){predicate_bank(is_uniform) + bits % 8, bits / 8};
}

#endif
