// The one pass over the section table, a stretch for each thread. Almost all sections belong to lanes, and
// those are filed by their lane table as they go by. The rest are kept in a list, sorted so that parents find
// their children.
#ifndef CORE_SECTIONS_H
#define CORE_SECTIONS_H

#include "core/lane_filing.h"
#include "core/parallel.h"

struct section {
    uint32_t kind, link, info, index;
    uint64_t offset, size, address;
    uint32_t stride;
    bool claimed;
};

struct section_index {
    ARRAY(struct section) sections; // by kind, link, info and index
    size_t kind_start[SECTION_KIND_END + 1];
    size_t expected[SECTION_KIND_END];    // children are mostly asked for in order
    struct lane_filing lanes[MOST_PARTS]; // one for each stretch
    size_t stretches;
    struct extent strings;
};

failure *sections_scan(struct core *core, struct section_index *index);
// The child of that kind of row `row` of the table in section `parent`, or NULL.
const struct section *sections_claim(struct section_index *index, enum section_kind kind, uint32_t parent,
                                     uint64_t row);
// Notes the sections that no parent claimed.
void sections_report_orphans(struct core *core, const struct section_index *index);
void sections_free(struct section_index *index);

// "register", "warp table"
const char *section_kind_name(enum section_kind kind);
// Checks the bytes against the file's size. NULL gives an absent extent.
struct extent section_extent(struct core *core, const struct section *section);

// Whoever reads a lane's bytes at `offset` may well want the next lane's, which are too far on for the
// processor to foresee.
static inline void prefetch_next_lane(const struct core *core, const struct warp *warp, uint64_t offset)
{
    if (warp->lane_sections)
        store_prefetch(core->store, offset + warp->lane_sections->calls_step);
}

#endif
