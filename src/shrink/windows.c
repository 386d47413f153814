#include "shrink/windows.h"

enum { SMALLEST_REACH = 64, WINDOW_ALIGN = 16 };

void regions_tidy(region_list *regions)
{
    ARRAY_SORT(regions, compare_leading_u64);
    size_t kept = 0;
    for (size_t i = 0; i < regions->count; i++) {
        struct region next = regions->items[i], *last = kept ? &regions->items[kept - 1] : NULL;
        if (next.size == 0 || !range_fits(next.address, next.size, UINT64_MAX))
            continue;
        if (!last || next.address - last->address >= last->size) {
            regions->items[kept++] = next;
            continue;
        }
        last->size = MAX(last->size, next.address + next.size - last->address);
        last->is_managed &= next.is_managed;
    }
    regions->count = kept;
}

const struct region *region_holding(const region_list *regions, uint64_t address)
{
    size_t rank = ARRAY_RANK(regions, address, address);
    const struct region *region = rank ? &regions->items[rank - 1] : NULL;
    return region && address - region->address < region->size ? region : NULL;
}

void windows_join(const region_list *regions, region_list *windows)
{
    regions_tidy(windows);
    size_t kept = 0;
    for (size_t i = 0; i < windows->count; i++) {
        struct region next = windows->items[i], *last = kept ? &windows->items[kept - 1] : NULL;
        if (last && last->address + last->size == next.address &&
            region_holding(regions, last->address) == region_holding(regions, next.address))
            last->size += next.size;
        else
            windows->items[kept++] = next;
    }
    windows->count = kept;
}

void pointers_add(struct pointers *pointers, const region_list *regions, uint64_t word)
{
    if (region_holding(regions, word) && !map_get(&pointers->seen, &word, sizeof word) &&
        map_put(&pointers->seen, &word, sizeof word, pointers))
        ARRAY_ADD(&pointers->list, word);
}

void pointers_scan(struct pointers *pointers, const region_list *regions, struct span bytes)
{
    for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size; at += sizeof(uint64_t))
        pointers_add(pointers, regions, load_unsigned(bytes.bytes + at, sizeof(uint64_t)));
}

void pointers_free(struct pointers *pointers)
{
    free(pointers->list.items);
    map_free(&pointers->seen, NULL);
}

// Windows for the first `count` pointers. Returns whether they fit.
static bool lay_out(const region_list *regions, const struct pointers *pointers, size_t count, uint64_t reach,
                    uint64_t budget, region_list *windows)
{
    windows->count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct region *region = region_holding(regions, pointers->list.items[i]);
        uint64_t at = (pointers->list.items[i] - region->address) / WINDOW_ALIGN * WINDOW_ALIGN;
        uint64_t before = MIN(at, reach), after = MIN(region->size - at, reach);
        ARRAY_ADD(windows,
                  ((struct region){region->address + at - before, before + after, region->is_managed}));
    }
    regions_tidy(windows);
    for (size_t i = 0; i < windows->count; i++) {
        if (!range_fits(REGION_OVERHEAD, windows->items[i].size, budget))
            return false;
        budget -= REGION_OVERHEAD + windows->items[i].size;
    }
    return true;
}

region_list windows_choose(const region_list *regions, const struct pointers *pointers, uint64_t budget)
{
    region_list windows = {0};
    size_t count = pointers->list.count;
    if (lay_out(regions, pointers, count, UINT64_MAX, budget, &windows))
        return windows;
    while (!lay_out(regions, pointers, count, SMALLEST_REACH, budget, &windows))
        count /= 2;
    uint64_t fits = SMALLEST_REACH;
    for (uint64_t step = UINT64_C(1) << 62; step >= SMALLEST_REACH; step /= 2)
        if (step <= budget && lay_out(regions, pointers, count, fits + step, budget, &windows))
            fits += step;
    lay_out(regions, pointers, count, fits, budget, &windows);
    return windows;
}
