// Reads untrusted little-endian bytes. A read past the end gives zero and sets `overrun`, which stays
// set, so a parser checks once for each record.
#ifndef BASE_CURSOR_H
#define BASE_CURSOR_H

#include "base/util.h"

struct span {
    const uint8_t *bytes;
    size_t size;
};

struct cursor {
    struct span span;
    size_t at;
    bool overrun;
};

static inline struct cursor cursor_at(struct span span, uint64_t offset)
{
    return (struct cursor){span, MIN(offset, span.size), offset > span.size};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
    return cursor->span.size - cursor->at;
}

// The next `size` bytes; none after an overrun.
static inline struct span cursor_take(struct cursor *cursor, uint64_t size)
{
    if (size > cursor_left(cursor)) {
        cursor->overrun = true;
        cursor->at = cursor->span.size;
        size = 0;
    }
    if (size == 0)
        return (struct span){0};
    cursor->at += size;
    return (struct span){cursor->span.bytes + cursor->at - size, size};
}

static inline uint64_t cursor_unsigned(struct cursor *cursor, size_t size)
{
    struct span field = cursor_take(cursor, size);
    return field.bytes ? load_unsigned(field.bytes, size) : 0;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    return (uint8_t)cursor_unsigned(cursor, 1);
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    return (uint16_t)cursor_unsigned(cursor, 2);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_unsigned(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    return cursor_unsigned(cursor, 8);
}

static inline uint64_t cursor_leb(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = cursor_u8(cursor);
        if (shift < 64) {
            value |= (uint64_t)(byte & 0x7f) << shift;
            shift += 7;
        }
    } while (byte & 0x80);
    return is_signed ? (uint64_t)sign_extend(value, shift) : value;
}

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
    return cursor_leb(cursor, false);
}

// Two's complement in an unsigned type, so that sums of untrusted values wrap and stay defined.
static inline uint64_t cursor_sleb(struct cursor *cursor)
{
    return cursor_leb(cursor, true);
}

// The body of a DWARF record that begins with its length, which also tells 32-bit from 64-bit DWARF.
static inline struct cursor cursor_take_unit(struct cursor *cursor, size_t *offset_size)
{
    uint64_t length = cursor_u32(cursor);
    *offset_size = length == UINT32_MAX ? sizeof(uint64_t) : sizeof(uint32_t);
    return cursor_at(cursor_take(cursor, length == UINT32_MAX ? cursor_u64(cursor) : length), 0);
}

// The terminated string at `offset`, or NULL.
static inline const char *span_string(struct span span, uint64_t offset)
{
    if (offset >= span.size || !memchr(span.bytes + offset, 0, span.size - offset))
        return NULL;
    return (const char *)span.bytes + offset;
}

// Empty after an overrun.
static inline const char *cursor_string(struct cursor *cursor)
{
    const char *string = span_string(cursor->span, cursor->at);
    cursor_take(cursor, string ? strlen(string) + 1 : UINT64_MAX);
    return string ? string : "";
}

#endif
