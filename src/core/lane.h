// A lane is one thread as the hardware sees it. Lanes are read a warp at a time and never kept.
#ifndef CORE_LANE_H
#define CORE_LANE_H

#include "core/core.h"
#include "core/lane_sections.h"

struct lane {
    struct lane_row row;
    const struct warp *warp;
    struct lane_sections sections;
};

// Why there are, or are not, bytes. Later ones are worse.
enum availability { KNOWN, OPTIMIZED_OUT, NOT_DUMPED, UNREADABLE };

enum { MAX_REGISTERS = 256, MAX_PREDICATES = 8, MAX_CONVERGENCE_BARRIERS = 16 };

// One bank of 32-bit words. Those from `count` on are not in the core, for the reason in `rest`.
struct register_bank {
    uint32_t words[MAX_REGISTERS];
    unsigned count;
    enum availability rest;
};

enum bank_kind {
    BANK_REGISTERS,
    BANK_PREDICATES,
    BANK_UNIFORM_REGISTERS,
    BANK_UNIFORM_PREDICATES,
    BANK_CONVERGENCE_BARRIERS,
    BANK_KINDS
};

// The live lanes, by id. Returns how many.
unsigned warp_read_lanes(struct core *core, const struct warp *warp, struct lane lanes[WARP_LANES]);
// Notes a problem in the damage log, with the warp's coordinates.
void warp_damaged(struct core *core, const struct warp *warp, const char *problem);

// The most PCs that lane_read_stack can give.
size_t lane_stack_room(const struct lane *lane);
// The lane's PC, then its return addresses, innermost first. Returns how many.
size_t lane_read_stack(struct core *core, const struct lane *lane, uint64_t *pcs);
void lane_read_bank(struct core *core, const struct lane *lane, enum bank_kind kind,
                    struct register_bank *bank);
enum availability lane_read_word(struct core *core, const struct lane *lane, enum bank_kind kind,
                                 unsigned index, uint32_t *word);
// `address` gets the local address of the first byte.
struct extent lane_local_memory(struct core *core, const struct lane *lane, uint64_t *address);

// By device, grid, block and thread.
int compare_lanes(const struct lane *a, const struct lane *b);

static inline bool lane_is_active(const struct lane *lane)
{
    return lane->warp->row.active_lanes >> lane->row.id & 1;
}

static inline enum availability missing_because(const struct extent *extent)
{
    return extent->presence == DAMAGED ? UNREADABLE : NOT_DUMPED;
}

#endif
