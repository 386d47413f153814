// Growable arrays, and the searches that sorted ones allow.
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include "base/heap.h"

// Zero is an empty array; free(items) ends it.
#define ARRAY(type)                                                   \
    struct {                                                          \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */ \
        size_t count, capacity;                                       \
    }

// A new zeroed last element, or NULL when memory runs out. Earlier elements may move.
#define ARRAY_PUSH(array)                                                                         \
    ((__typeof__((array)->items))array_push(&(array)->items, &(array)->count, &(array)->capacity, \
                                            sizeof(__typeof__(*(array)->items))))
// Appends a value, unless memory runs out: see base/heap.h.
#define ARRAY_ADD(array, value)                                                     \
    do {                                                                            \
        __typeof__(*(array)->items) pending = (value), *pushed = ARRAY_PUSH(array); \
        if (pushed)                                                                 \
            *pushed = pending;                                                      \
    } while (0)
#define ARRAY_SORT(array, compare) \
    array_sort((array)->items, (array)->count, sizeof(__typeof__(*(array)->items)), compare)
// How many leading elements have `field` <= key. The array is sorted by that uint64_t field.
#define ARRAY_RANK(array, field, key)                                  \
    array_rank((array)->items, (array)->count, sizeof *(array)->items, \
               offsetof(__typeof__(*(array)->items), field), key)

void *array_push(void *items_pointer, size_t *count, size_t *capacity, size_t item_size);
void array_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));
size_t array_rank(const void *items, size_t count, size_t item_size, size_t key_offset, uint64_t key);
// For ARRAY_SORT, on elements that begin with a uint64_t.
int compare_leading_u64(const void *a, const void *b);

#endif
