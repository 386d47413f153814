// Choosing, within a budget, the memory that some pointers lead to.
#ifndef SHRINK_WINDOWS_H
#define SHRINK_WINDOWS_H

#include "base/array.h"
#include "base/cursor.h"
#include "base/map.h"

struct region {
    uint64_t address, size;
    bool is_managed;
};
typedef ARRAY(struct region) region_list;

// Words that may be pointers, each once, the most telling first. Zero is empty.
struct pointers {
    ARRAY(uint64_t) list;
    struct map seen;
};

// What a range costs in a core, beyond its bytes.
enum { REGION_OVERHEAD = 96 };

// Sorts them, drops the empty and joins those that overlap. Neighbours stay apart.
void regions_tidy(region_list *regions);
// Among tidy regions; NULL when none does.
const struct region *region_holding(const region_list *regions, uint64_t address);

// Sorts windows into tidy regions, and joins those that overlap or touch within one. cuda-gdb cannot read
// across two sections.
void windows_join(const region_list *regions, region_list *windows);

// Keeps the word if it points into one of the tidy regions.
void pointers_add(struct pointers *pointers, const region_list *regions, uint64_t word);
// The same for each aligned word of the bytes.
void pointers_scan(struct pointers *pointers, const region_list *regions, struct span bytes);
void pointers_free(struct pointers *pointers);

// The regions that the pointers lead to. Where those exceed the budget, windows of one size around the
// pointers, so that small regions stay whole. The result is tidy, and the caller frees its items.
region_list windows_choose(const region_list *regions, const struct pointers *pointers, uint64_t budget);

#endif
