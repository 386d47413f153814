// Gathers the sections of lanes by their lane table, from one stretch of the section table.
#ifndef CORE_LANE_FILING_H
#define CORE_LANE_FILING_H

#include "base/arena.h"
#include "core/lane_sections.h"

struct lane_filing {
    struct filed_warp **shelves; // by their table's index, so that neighbours lie together
    uint32_t section_count;
    struct arena arena;
    uint32_t table;
    struct warp_sections *warp;  // of that table
    struct lane_sections *lanes; // its rows, to be filled in
    struct lane_sections draft[WARP_LANES];
};

// Zero the filing first. These two are false when memory runs out.
bool lane_filing_begin(struct lane_filing *filing, uint32_t section_count);
// Makes `lanes` those of another table.
bool lane_filing_turn_to(struct lane_filing *filing, uint32_t table);
// What it has gathered then lives as long as the arena.
void lane_filing_finish(struct lane_filing *filing, struct arena *arena);
void lane_filing_free(struct lane_filing *filing);
// What the finished filings of consecutive stretches have for a table, or NULL.
const struct warp_sections *lane_filings_find(const struct lane_filing *filings, size_t count, uint32_t table,
                                              struct arena *arena);

#endif
