#include "base/characters.h"

#include "base/heap.h"

#include <iconv.h>

size_t decode_character(const char *bytes, size_t length, uint32_t *character)
{
    *character = (uint8_t)*bytes;
    if (*character < 0x80)
        return 1;
    // Both encodings are built into the C library, so this needs no file.
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    heap_note((intptr_t)decoder == -1);
    if ((intptr_t)decoder == -1)
        return 0;
    char *input = (char *)bytes, *output = (char *)character;
    size_t room = sizeof *character;
    iconv(decoder, &input, &length, &output, &room);
    iconv_close(decoder);
    return room == 0 && *character <= 0x10ffff ? (size_t)(input - bytes) : 0;
}

bool character_is_unsafe(uint32_t character)
{
    return character < ' ' || (character >= 0x7f && character <= 0x9f) || character == 0x61c ||
           character == 0x200e || character == 0x200f || (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}
