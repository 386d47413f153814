// The memory access at an error PC: each lane's address, and how far it can be trusted.
#ifndef ANALYSIS_FAULT_ACCESS_H
#define ANALYSIS_FAULT_ACCESS_H

#include "analysis/fault/origin.h"

enum confidence { CONFIDENCE_CERTAIN, CONFIDENCE_RECOVERED, CONFIDENCE_LIKELY, CONFIDENCE_STALE };

// Why an access has its confidence.
struct grounds {
    enum grounds_kind {
        GROUNDS_CONSTANT,
        GROUNDS_UNTOUCHED,
        GROUNDS_FIRST_ROUND,

        GROUNDS_RECOMPUTED,

        GROUNDS_OWN_LOAD,      // nothing else writes the slot
        GROUNDS_LOOP,          // it writes the slot; SLOT_COUNT if we cannot tell
        GROUNDS_LATEST_ROUND,  // recomputed, but a loop changes it
        GROUNDS_FIRST_ARRIVAL, // recomputed, if the warp has not been to its stop before
        GROUNDS_RERUN,         // found by running the thread again
        GROUNDS_CALLED_AGAIN,
        GROUNDS_MEMORY,

        GROUNDS_WRITTEN,      // the slot, by the culprit
        GROUNDS_UNKNOWN_CODE, // the culprit
        GROUNDS_NO_PATH,
        GROUNDS_NOT_DUMPED,
        GROUNDS_NO_LANE,
    } kind;
    unsigned slot;
    const char *culprit; // an instruction's name; NULL for one that we do not know
    uint64_t offset;     // of that, in the function
};

struct lane_access {
    struct lane lane;
    struct judged_address address; // zero when the access is stale
    bool is_odd;                   // it breaks the pattern
};

struct access {
    struct memory_operand operand;
    const char *expression; // "R2:R3 + 0x10"
    enum confidence confidence;
    struct grounds grounds;
    const struct origin *origin; // of the focus lane's address, even a stale one; or NULL
    bool lanes_uncertain;        // some of these lanes may have skipped it, or run it at another time
    bool has_rival;              // another address of the instruction may as well be the bad one
    struct lane_access lanes[WARP_LANES];
    unsigned lane_count, focus; // focus: the index of the lane most to blame
    bool has_pattern;           // most lanes are at base + stride * lane
    uint64_t base;
    int64_t stride;
    bool is_in_parameters; // a tensor map, at that offset in constant bank 0
    uint32_t bank_offset;
};

// For one operand of the instruction at `error`, where the warp of `lane` raised exception `code`. It lives
// in the program's arena. NULL when there is no code there, or memory runs out.
struct access *access_examine(struct program *program, const struct lane *lane, const struct place *error,
                              uint32_t code, const struct memory_operand *operand);
// What a register held when the lane last came to the instruction at `error`. False when that is lost.
bool register_at_fault(struct program *program, const struct lane *lane, const struct place *error,
                       unsigned slot, uint32_t *value);

const char *confidence_name(enum confidence confidence);

#endif
