// The memory access at an error PC: each lane's address, and how far it can be trusted.
#ifndef ANALYSIS_FAULT_ACCESS_H
#define ANALYSIS_FAULT_ACCESS_H

#include "analysis/fault/address.h"

enum confidence { CONFIDENCE_CERTAIN, CONFIDENCE_LIKELY, CONFIDENCE_STALE };

struct lane_access {
    struct lane lane;
    struct judged_address address; // zero when the access is stale
    bool is_odd;                   // it breaks the pattern
};

struct access {
    struct memory_operand operand;
    const char *expression; // "R2:R3 + 0x10"
    enum confidence confidence;
    const char *reason;   // for that confidence
    bool lanes_uncertain; // the guard has changed since, so some of these lanes may have skipped it
    struct lane_access lanes[WARP_LANES];
    unsigned lane_count, focus; // focus: the index of the lane most to blame
    bool has_pattern;           // most lanes are at base + stride * lane
    uint64_t base;
    int64_t stride;
};

// For the warp of `lane`, which raised exception `code` at `error`. NULL when the instruction there has no
// memory operand that we decode. It lives in the program's arena.
struct access *access_find(struct program *program, const struct lane *lane, const struct place *error,
                           uint32_t code);

// The same for one operand of the instruction. NULL when there is no code there, or memory runs out.
struct access *access_examine(struct program *program, const struct lane *lane, const struct place *error,
                              uint32_t code, const struct memory_operand *operand);
// What a register held when the lane last came to the instruction at `error`. False when that is lost.
bool register_at_fault(struct program *program, const struct lane *lane, const struct place *error,
                       unsigned slot, uint32_t *value);

const char *confidence_name(enum confidence confidence);

#endif
