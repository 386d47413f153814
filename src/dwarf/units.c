#include "dwarf/units.h"

// nvcc writes 32-bit DWARF of versions 2 to 4: a length, the version, an offset and the size of an address.
enum { HEADER_SIZE = 11, ADDRESS_SIZE = 8 };

// 0 unless there is a sound header.
static uint64_t unit_end(struct span entries, uint64_t unit)
{
    struct cursor cursor = cursor_at(entries, unit);
    uint64_t end = unit + sizeof(uint32_t) + cursor_u32(&cursor);
    uint16_t version = cursor_u16(&cursor);
    cursor_u32(&cursor);
    return version >= 2 && version <= 4 && cursor_u8(&cursor) == ADDRESS_SIZE && end > unit + HEADER_SIZE &&
                   end <= entries.size
               ? end
               : 0;
}

// Its length leads to another header, or to the section's end.
static bool is_linked(struct span entries, uint64_t unit)
{
    uint64_t end = unit_end(entries, unit);
    return end && (end == entries.size || unit_end(entries, end));
}

uint64_t unit_after(struct span entries, uint64_t unit)
{
    if (is_linked(entries, unit))
        return unit_end(entries, unit);
    for (uint64_t at = unit + HEADER_SIZE + 1; at < entries.size; at++)
        if (is_linked(entries, at))
            return at;
    return entries.size;
}

bool unit_blank(uint8_t *entries, size_t size, uint64_t unit)
{
    uint64_t next = unit_after((struct span){entries, size}, unit);
    if (next >= size || next - unit > UINT32_MAX)
        return false;
    memset(entries + unit, 0, next - unit);
    memcpy(entries + unit, entries + next, HEADER_SIZE);
    memcpy(entries + unit, &(uint32_t){(uint32_t)(next - unit - sizeof(uint32_t))}, sizeof(uint32_t));
    return true;
}
