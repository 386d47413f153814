// What instructions compute, as terms. format/sass.md has their meanings.
#ifndef ANALYSIS_DERIVE_LIFT_H
#define ANALYSIS_DERIVE_LIFT_H

#include "analysis/derive/terms.h"
#include "sass/instruction.h"

struct lifting {
    struct terms *terms;
    const struct instruction *instruction;
    // What a slot holds as the instruction begins, in a lane that runs it.
    struct term *(*read)(const struct lifting *lifting, unsigned slot);
    void *context;
};

// With 64 bits for a pair. NULL for a special register that may change.
struct term *lift_operand(const struct lifting *lifting, const struct operand *operand);
// One word of what a store writes. NULL for a word beyond the registers.
struct term *lift_stored(const struct lifting *lifting, uint32_t word);
struct term *lift_condition(const struct lifting *lifting, struct condition condition);
// With 32 bits unless one of its parts has 64.
struct term *lift_address(const struct lifting *lifting, const struct memory_operand *operand);
// What it leaves in one of its destinations, in a lane that runs it. NULL for a load, and for whatever is not
// modelled.
struct term *lift_result(const struct lifting *lifting, unsigned slot);

// The lane that a shuffle by index reads from. NULL for any other instruction.
struct term *lift_shuffle_source(const struct lifting *lifting);

enum special_register {
    SPECIAL_LANE = 0,
    SPECIAL_THREAD = 0x21, // x, y and z follow each other
    SPECIAL_BLOCK = 0x25,
    SPECIAL_LANE_MASKS = 0x38,    // of those equal, below, up to, above, and from
    SPECIAL_SHARED_WINDOW = 0x2f, // its high word
    SPECIAL_CLUSTER_RANK = 0x88,
};

#endif
