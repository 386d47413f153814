// Sets of registers and predicates, in the numbering of cubin/storage.h.
#ifndef SASS_SLOTS_H
#define SASS_SLOTS_H

#include "cubin/storage.h"

// What lies beyond SLOT_COUNT is for effects.h.
enum { SLOT_SET_SIZE = 1024 };

struct slot_set {
    uint64_t words[SLOT_SET_SIZE / 64];
};

// Adds nothing from SLOT_COUNT on, and stops at the end of the first slot's bank.
void slots_add(struct slot_set *set, unsigned first, unsigned count);
void slots_add_all(struct slot_set *set, const struct slot_set *more);
// The lowest slot that both have, or SLOT_COUNT.
unsigned slots_first_common(const struct slot_set *a, const struct slot_set *b);

static inline bool slots_have(const struct slot_set *set, unsigned slot)
{
    return set->words[slot / 64] >> slot % 64 & 1;
}

#endif
