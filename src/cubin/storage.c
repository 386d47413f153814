#include "cubin/storage.h"

#include <stdio.h>

uint32_t storage_whole(uint32_t storage)
{
    switch (STORAGE_CLASS(storage)) {
    case STORAGE_HALF_REGISTER:
        return STORAGE(STORAGE_REGISTER, STORAGE_PAYLOAD(storage) / 2);
    case STORAGE_UNIFORM_HALF_REGISTER:
        return STORAGE(STORAGE_UNIFORM_REGISTER, STORAGE_PAYLOAD(storage) / 2);
    default:
        return storage;
    }
}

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

void storage_spell(uint32_t storage, struct text *text)
{
    uint32_t kind = STORAGE_CLASS(storage), payload = STORAGE_PAYLOAD(storage);
    if (storage == 0)
        text_add(text, "?");
    else if (kind == STORAGE_HALF_REGISTER || kind == STORAGE_UNIFORM_HALF_REGISTER)
        text_printf(text, "%sR%" PRIu32 ".%s", kind == STORAGE_HALF_REGISTER ? "" : "U", payload / 2,
                    payload % 2 ? "hi" : "lo");
    else if (kind == STORAGE_STACK_SPILL)
        text_printf(text, "[R%" PRIu32 "+0x%" PRIx32 "]", payload >> 16, payload & UINT16_MAX);
    else if (storage_slot(storage) < SLOT_COUNT)
        text_add(text, slot_name(storage_slot(storage)).text);
    else if (kind == STORAGE_TEMP_SPILL && payload <= 1)
        text_add(text, payload ? "RPC.HI" : "RPC.LO");
    else if (kind != STORAGE_LOCAL)
        text_printf(text, "%s%" PRIu32,
                    kind == STORAGE_CONDITION_CODE     ? "CC"
                    : kind == STORAGE_ADDRESS_REGISTER ? "A"
                                                       : "?",
                    payload);
    else
        text_printf(text, "[0x%" PRIx32 "]", payload);
}
