// Finds the constant that a register was given on the way to an instruction, without its run-time value.
#ifndef SASS_CONSTANTS_H
#define SASS_CONSTANTS_H

#include "sass/graph.h"

struct constant {
    enum { CONSTANT_UNKNOWN, CONSTANT_IMMEDIATE, CONSTANT_IN_BANK } kind;
    uint64_t loaded_at; // the instruction that holds it; a relocation there overrides the value
    uint32_t value;     // or the offset in the bank
    unsigned bank;
};

// Unknown unless one instruction gives the register its value on every path to `address`.
struct constant constant_before(struct graph *graph, uint64_t address, unsigned slot);

#endif
