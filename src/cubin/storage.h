// How the register map and the CFI name a piece of machine state: class << 24 | payload.
#ifndef CUBIN_STORAGE_H
#define CUBIN_STORAGE_H

#include "base/text.h"

enum storage_class {
    STORAGE_CONDITION_CODE = 1,
    STORAGE_PREDICATE = 2,
    STORAGE_ADDRESS_REGISTER = 3,
    STORAGE_HALF_REGISTER = 4, // the payload is twice the register, plus 1 for the upper half
    STORAGE_REGISTER = 5,
    STORAGE_LOCAL = 6,       // the payload is a local address
    STORAGE_STACK_SPILL = 7, // the payload is base register << 16 | offset
    STORAGE_UNIFORM_PREDICATE = 9,
    STORAGE_UNIFORM_HALF_REGISTER = 10,
    STORAGE_UNIFORM_REGISTER = 11,
    STORAGE_TEMP_SPILL = 12, // RPC.LO or RPC.HI, which no core holds
};

#define STORAGE(class, payload) ((uint32_t)(class) << 24 | (payload))
#define STORAGE_CLASS(storage) ((storage) >> 24)
#define STORAGE_PAYLOAD(storage) ((storage)&0xffffff)

enum { STACK_POINTER = 1, ZERO_REGISTER = 255, TRUE_PREDICATE = 7 };

// All registers and predicates in one numbering.
enum {
    SLOTS_REGISTERS = 0,
    SLOTS_UNIFORM_REGISTERS = 256,
    SLOTS_PREDICATES = 512,
    SLOTS_UNIFORM_PREDICATES = 520,
    SLOT_COUNT = 528
};

// For half a register, that register; anything else as it is.
uint32_t storage_whole(uint32_t storage);
// SLOT_COUNT for storage that is not a whole register or predicate.
unsigned storage_slot(uint64_t storage);

// "R4", "UP0"
struct slot_name {
    char text[16];
};
struct slot_name slot_name(unsigned slot);
// "R4", "R5.hi", "[R1+0x10]"; "?" for 0.
void storage_spell(uint32_t storage, struct text *text);

#endif
