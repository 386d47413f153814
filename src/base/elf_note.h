// ELF notes, one after another.
#ifndef BASE_ELF_NOTE_H
#define BASE_ELF_NOTE_H

#include "base/cursor.h"

struct elf_note {
    const char *owner; // NULL when it is not a string
    uint32_t type;
    struct span body;
};

// False at the end. A note that is cut sets the cursor's `overrun`, and has an empty body.
static inline bool cursor_note(struct cursor *cursor, uint64_t align, struct elf_note *note)
{
    align = align == 8 ? 8 : 4;
    cursor_take(cursor, MIN(-cursor->at % align, cursor_left(cursor)));
    if (!cursor_left(cursor))
        return false;
    uint32_t owner_size = cursor_u32(cursor), size = cursor_u32(cursor);
    note->type = cursor_u32(cursor);
    note->owner = span_string(cursor_take(cursor, owner_size), 0);
    cursor_take(cursor, -cursor->at % align);
    note->body = cursor_take(cursor, size);
    return true;
}

#endif
