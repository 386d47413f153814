#include "cubin/storage.h"

#include <stdio.h>

unsigned storage_slot(uint64_t storage)
{
    unsigned number = STORAGE_PAYLOAD(storage);
    switch (STORAGE_CLASS(storage)) {
    case STORAGE_REGISTER:
        return number < 256 ? SLOTS_REGISTERS + number : SLOT_COUNT;
    case STORAGE_UNIFORM_REGISTER:
        return number < 256 ? SLOTS_UNIFORM_REGISTERS + number : SLOT_COUNT;
    case STORAGE_PREDICATE:
        return SLOTS_PREDICATES + number % 8;
    case STORAGE_UNIFORM_PREDICATE:
        return SLOTS_UNIFORM_PREDICATES + number % 8;
    default:
        return SLOT_COUNT;
    }
}

struct slot_name slot_name(unsigned slot)
{
    struct slot_name name;
    if (slot >= SLOTS_PREDICATES)
        snprintf(name.text, sizeof name.text, "%sP%u", slot >= SLOTS_UNIFORM_PREDICATES ? "U" : "", slot % 8);
    else
        snprintf(name.text, sizeof name.text, "%sR%u", slot >= SLOTS_UNIFORM_REGISTERS ? "U" : "",
                 slot % 256);
    return name;
}
