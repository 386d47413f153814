// What a host core has of each kind of processor. Every build reads them all.
#ifndef HOST_PROCESSOR_H
#define HOST_PROCESSOR_H

#include "base/cursor.h"

enum { MOST_HOST_REGISTERS = 32 };

struct host_processor {
    uint16_t machine;
    uint64_t address_mask;
    // Where the PC and each of DWARF's registers lie in the kernel's user_regs_struct, in words.
    uint8_t register_count, pc_place, places[MOST_HOST_REGISTERS];
};

struct host_registers {
    uint64_t pc, general[MOST_HOST_REGISTERS]; // by DWARF's numbers
};

// By ELF's e_machine; NULL for one that is not known.
const struct host_processor *host_processor_find(uint16_t machine);
// Those that `saved` is too short for are 0.
struct host_registers host_registers_from(const struct host_processor *processor, struct span saved);

#endif
