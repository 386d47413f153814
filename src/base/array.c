#include "base/array.h"

void *array_push(void *items_pointer, size_t *count, size_t *capacity, size_t item_size)
{
    char *items;
    memcpy(&items, items_pointer, sizeof items);
    if (*count == *capacity) {
        size_t larger = *capacity ? 2 * *capacity : 4;
        items = heap_checked(reallocarray(items, larger, item_size));
        if (!items)
            return NULL;
        memcpy(items_pointer, &items, sizeof items);
        *capacity = larger;
    }
    return memset(items + (*count)++ * item_size, 0, item_size);
}

void array_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}

size_t array_rank(const void *items, size_t count, size_t item_size, size_t key_offset, uint64_t key)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (load_unsigned((const char *)items + middle * item_size + key_offset, sizeof key) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int compare_leading_u64(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}
