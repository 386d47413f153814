// The memory operands of an instruction.
#ifndef SASS_ACCESS_H
#define SASS_ACCESS_H

#include "base/text.h"
#include "core/memory.h"
#include "sass/instruction.h"

enum access_kind { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC };

// The address is base * scale + uniform + offset. A slot of SLOT_COUNT stands for zero.
struct memory_operand {
    enum access_kind kind;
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
};

enum { MOST_OPERANDS = 2 };

// Returns how many there are: 0 for an instruction without any that we decode, 2 for a copy.
unsigned instruction_operands(const struct instruction *instruction,
                              struct memory_operand operands[MOST_OPERANDS]);
// How many registers a load or an atomic fills.
unsigned access_result_registers(const struct instruction *instruction);
// Whether a load is volatile, or has acquire or relaxed order.
bool load_is_strong(const struct instruction *instruction);

// The registers that the address is made from.
struct slot_set operand_slots(const struct memory_operand *operand);
// "R2:R3 + UR4 + 0x10"
void operand_spell(const struct memory_operand *operand, struct text *text);
const char *access_kind_name(enum access_kind kind);

#endif
