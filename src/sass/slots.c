#include "sass/slots.h"

void slots_add(struct slot_set *set, unsigned first, unsigned count)
{
    if (first >= SLOT_COUNT)
        return;
    unsigned room = first < SLOTS_PREDICATES ? ZERO_REGISTER - first % 256 : TRUE_PREDICATE - first % 8;
    for (unsigned slot = first; slot < first + MIN(count, room); slot++)
        set->words[slot / 64] |= UINT64_C(1) << slot % 64;
}

void slots_add_all(struct slot_set *set, const struct slot_set *more)
{
    for (unsigned i = 0; i < COUNT_OF(set->words); i++)
        set->words[i] |= more->words[i];
}

unsigned slots_first_common(const struct slot_set *a, const struct slot_set *b)
{
    for (unsigned i = 0; i < COUNT_OF(a->words); i++)
        if (a->words[i] & b->words[i])
            return i * 64 + (unsigned)__builtin_ctzll(a->words[i] & b->words[i]);
    return SLOT_COUNT;
}
