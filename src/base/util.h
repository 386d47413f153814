// Small things that every layer uses.
#ifndef BASE_UTIL_H
#define BASE_UTIL_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
// -1, 0 or 1, for qsort.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// Whether [offset, offset + size) lies within [0, limit), without overflow.
static inline bool range_fits(uint64_t offset, uint64_t size, uint64_t limit)
{
    return offset <= limit && size <= limit - offset;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// Null-safe equality.
static inline bool same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

// Up to 8 little-endian bytes.
static inline uint64_t load_unsigned(const void *bytes, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, MIN(size, sizeof value));
    return value;
}

static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
    if (bits == 0 || bits >= 64)
        return (int64_t)value;
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return (int64_t)(((value & (2 * sign - 1)) ^ sign) - sign);
}

// Orders coordinates as threads are numbered: x varies fastest.
static inline int compare_xyz(const uint32_t a[3], const uint32_t b[3])
{
    int axis = a[2] != b[2] ? 2 : a[1] != b[1];
    return COMPARE(a[axis], b[axis]);
}

static inline uint64_t linear_xyz(const uint32_t index[3], const uint32_t dim[3])
{
    return ((uint64_t)index[2] * dim[1] + index[1]) * dim[0] + index[0];
}

static inline uint64_t volume_xyz(const uint32_t dim[3])
{
    return (uint64_t)dim[0] * dim[1] * dim[2];
}

// For printf: "(" XYZ_FORMAT ")", XYZ(index).
#define XYZ_FORMAT "(%" PRIu32 ",%" PRIu32 ",%" PRIu32 ")"
#define XYZ(index) (index)[0], (index)[1], (index)[2]

#endif
