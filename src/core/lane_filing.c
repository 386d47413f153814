#include "core/lane_filing.h"

enum { SECTIONS_PER_SHELF = 64 };

struct filed_warp {
    struct warp_sections sections;
    struct filed_warp *next;
    uint32_t table;
};

bool lane_filing_begin(struct lane_filing *filing, uint32_t section_count)
{
    filing->section_count = section_count;
    return (filing->shelves = heap_alloc(section_count / SECTIONS_PER_SHELF + 1, sizeof *filing->shelves)) !=
           NULL;
}

static struct warp_sections *find(const struct lane_filing *filing, uint32_t table)
{
    struct filed_warp *filed = filing->shelves[table / SECTIONS_PER_SHELF];
    while (filed && filed->table != table)
        filed = filed->next;
    return filed ? &filed->sections : NULL;
}

static bool is_empty(const struct lane_sections *lane)
{
    return !(lane->call_stride | lane->registers | lane->predicates | lane->local);
}

static bool follows(const struct warp_sections *warp, const struct lane_sections *lane)
{
    const struct lane_sections *before = lane - 1;
    return lane->calls_offset - before->calls_offset == warp->calls_step &&
           lane->call_count == before->call_count && lane->call_stride == before->call_stride &&
           lane->registers - before->registers == warp->registers_step &&
           lane->predicates - before->predicates == warp->predicates_step &&
           lane->local - before->local == warp->local_step;
}

// Takes the steps from the first two rows, and lists all rows unless each keeps to them.
static void keep_rows(struct warp_sections *warp, const struct lane_sections *lanes, struct arena *arena)
{
    unsigned rows = WARP_LANES, row = 1;
    while (rows && is_empty(&lanes[rows - 1]))
        rows--;
    *warp = (struct warp_sections){.first = lanes[0],
                                   .calls_step = (uint32_t)(lanes[1].calls_offset - lanes[0].calls_offset),
                                   .registers_step = (uint8_t)(lanes[1].registers - lanes[0].registers),
                                   .predicates_step = (uint8_t)(lanes[1].predicates - lanes[0].predicates),
                                   .local_step = (uint8_t)(lanes[1].local - lanes[0].local),
                                   .rows = (uint8_t)rows};
    while (row < rows && follows(warp, &lanes[row]))
        row++;
    if (row < rows)
        warp->listed = arena_copy(arena, lanes, WARP_LANES, sizeof *lanes);
}

static void close_draft(struct lane_filing *filing)
{
    if (filing->lanes == filing->draft)
        keep_rows(filing->warp, filing->draft, &filing->arena);
    filing->lanes = NULL;
}

static struct lane_sections *list_rows(struct warp_sections *warp, struct arena *arena)
{
    struct lane_sections *lanes = warp->listed ? NULL : ARENA_NEW(arena, struct lane_sections, WARP_LANES);
    for (uint32_t row = 0; lanes && row < WARP_LANES; row++)
        lanes[row] = sections_of_row(warp, row);
    return lanes ? warp->listed = lanes : warp->listed;
}

bool lane_filing_turn_to(struct lane_filing *filing, uint32_t table)
{
    close_draft(filing);
    filing->table = table;
    // A link past the end names no table, and neither does 0.
    table = table < filing->section_count ? table : 0;
    // A table that comes up again may do so for every section, and is filled in where it lies.
    if ((filing->warp = find(filing, table)))
        return (filing->lanes = list_rows(filing->warp, &filing->arena)) != NULL;
    struct filed_warp *filed = ARENA_NEW(&filing->arena, struct filed_warp, 1),
                      **shelf = &filing->shelves[table / SECTIONS_PER_SHELF];
    if (!filed)
        return false;
    *filed = (struct filed_warp){.next = *shelf, table};
    *shelf = filed;
    filing->warp = &filed->sections;
    filing->lanes = memset(filing->draft, 0, sizeof filing->draft);
    return true;
}

void lane_filing_finish(struct lane_filing *filing, struct arena *arena)
{
    close_draft(filing);
    arena_adopt(arena, &filing->arena);
}

void lane_filing_free(struct lane_filing *filing)
{
    free(filing->shelves);
    arena_free(&filing->arena);
    *filing = (struct lane_filing){0};
}

// Of two sections for one purpose, the later counts.
static void overlay(struct lane_sections *lane, struct lane_sections later)
{
    later.registers = later.registers ? later.registers : lane->registers;
    later.predicates = later.predicates ? later.predicates : lane->predicates;
    later.local = later.local ? later.local : lane->local;
    if (!later.call_stride) {
        later.calls_offset = lane->calls_offset;
        later.call_count = lane->call_count;
        later.call_stride = lane->call_stride;
    }
    *lane = later;
}

const struct warp_sections *lane_filings_find(const struct lane_filing *filings, size_t count, uint32_t table,
                                              struct arena *arena)
{
    struct warp_sections *whole = NULL;
    for (size_t i = 0; i < count; i++) {
        struct warp_sections *part = find(&filings[i], table);
        struct lane_sections *lanes = whole && part ? list_rows(whole, arena) : NULL;
        for (uint32_t row = 0; lanes && row < WARP_LANES; row++)
            overlay(&lanes[row], sections_of_row(part, row));
        whole = whole ? whole : part;
    }
    return whole;
}
