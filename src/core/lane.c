#include "core/lane.h"

#include "core/sections.h"

#include <stdio.h>

enum { HEADERS_AHEAD = 8 }; // those of two lanes

static int compare_lane_ids(const void *a, const void *b)
{
    return COMPARE(((const struct lane *)a)->row.id, ((const struct lane *)b)->row.id);
}

void warp_damaged(struct core *core, const struct warp *warp, const char *problem)
{
    damage_note(core->damage, "device %" PRIu32 " SM %" PRIu32 " warp %" PRIu32 ": %s",
                warp->block->sm->device->row.id, warp->block->sm->row.id, warp->row.id, problem);
}

static void note_lost_lanes(struct core *core, const struct warp *warp, uint32_t lost, const char *problem)
{
    char words[96];
    snprintf(words, sizeof words, "%d %s", __builtin_popcount(lost), problem);
    warp_damaged(core, warp, words);
    core->threads_lost = true;
}

// A driver may write rows for lanes that have exited, but those are not active, and have no exception.
static bool shows_life(const struct warp_row *warp, const struct lane_row *lane)
{
    return lane->exception || warp->active_lanes >> lane->id & 1 || !warp->valid_lanes;
}

unsigned warp_read_lanes(struct core *core, const struct warp *warp, struct lane lanes[WARP_LANES])
{
    uint64_t stride = warp->lane_stride, rows = stride ? MIN(warp->lane_table.size / stride, WARP_LANES) : 0;
    const uint8_t *bytes = store_view(core->store, warp->lane_table.offset, rows * stride);
    uint32_t unseen = warp->row.valid_lanes, denied = 0;
    unsigned count = 0;
    bool in_order = true;
    for (uint64_t row = 0; bytes && row < rows; row++) {
        struct lane *lane = &lanes[count];
        lane->row.state = UINT32_MAX;
        memcpy(&lane->row, bytes + row * stride, ROW_BASE_LANE);
        if (stride >= offsetof(struct lane_row, padding))
            memcpy(&lane->row.state, bytes + row * stride + ROW_BASE_LANE, sizeof lane->row.state);
        if (lane->row.id >= WARP_LANES)
            continue;
        if (!(unseen >> lane->row.id & 1)) {
            denied |= (uint32_t)shows_life(&warp->row, &lane->row) << lane->row.id;
            continue;
        }
        unseen &= ~(1U << lane->row.id);
        lane->warp = warp;
        lane->sections = sections_of_row(warp->lane_sections, (uint32_t)row);
        // Call stacks lie far apart, between other lanes' registers: start fetching them all now.
        if (lane->row.call_depth) {
            const struct lane_sections *at = &lane->sections;
            store_prefetch(core->store, at->calls_offset);
            store_prefetch(core->store, at->calls_offset + (uint64_t)at->call_count * at->call_stride - 1);
        }
        in_order &= count == 0 || lanes[count - 1].row.id < lane->row.id;
        count++;
    }
    if (unseen)
        note_lost_lanes(core, warp, unseen, "live lanes cannot be read");
    if ((denied &= ~warp->row.valid_lanes))
        note_lost_lanes(core, warp, denied, "lanes seem live, but the warp's row says that they are not");
    if (!in_order)
        qsort(lanes, count, sizeof *lanes, compare_lane_ids);
    return count;
}

size_t lane_stack_room(const struct lane *lane)
{
    return 1 + MIN(lane->row.call_depth, lane->sections.call_count);
}

size_t lane_read_stack(struct core *core, const struct lane *lane, uint64_t *pcs)
{
    pcs[0] = lane->row.pc;
    if (lane->row.call_depth == 0)
        return 1;
    const struct lane_sections *sections = &lane->sections;
    size_t depth = lane_stack_room(lane) - 1, stride = sections->call_stride;
    const uint8_t *rows = store_view(core->store, sections->calls_offset, sections->call_count * stride);
    for (size_t level = 0; level < depth; level++)
        pcs[1 + level] = 0;
    // Rows go by their level, not their place; those past the depth are leftovers.
    for (size_t i = 0; rows && depth && i < sections->call_count; i++) {
        struct call_row row;
        memcpy(&row, rows + i * stride, sizeof row);
        if (row.level < depth && pcs[1 + row.level] == 0)
            pcs[1 + row.level] = row.return_address;
    }
    size_t found = 0;
    while (found < depth && pcs[1 + found])
        found++;
    if (found < lane->row.call_depth)
        damage_note(core->damage, "some call stacks are incomplete: their outer frames are missing");
    return 1 + found;
}

static struct extent lane_section(struct core *core, enum section_kind kind, uint32_t index,
                                  uint64_t *address)
{
    Elf64_Shdr header;
    *address = 0;
    if (index == 0 || !container_section(core->store, &core->container, index, &header))
        return (struct extent){.presence = index ? DAMAGED : ABSENT};
    store_prefetch(core->store, core->container.header.e_shoff + (index + HEADERS_AHEAD) * sizeof header);
    *address = header.sh_addr;
    return section_extent(
        core, &(struct section){.kind = kind, .offset = header.sh_offset, .size = header.sh_size});
}

static struct extent bank_extent(struct core *core, const struct lane *lane, enum bank_kind kind)
{
    uint64_t unused;
    switch (kind) {
    case BANK_REGISTERS:
        return lane_section(core, SECTION_REGISTERS, lane->sections.registers, &unused);
    case BANK_PREDICATES:
        return lane_section(core, SECTION_PREDICATES, lane->sections.predicates, &unused);
    case BANK_UNIFORM_REGISTERS:
        return lane->warp->uniform_registers;
    case BANK_UNIFORM_PREDICATES:
        return lane->warp->uniform_predicates;
    default:
        return lane->warp->convergence_barriers;
    }
}

void lane_read_bank(struct core *core, const struct lane *lane, enum bank_kind kind,
                    struct register_bank *bank)
{
    static const unsigned most[BANK_KINDS] = {MAX_REGISTERS, MAX_PREDICATES, MAX_REGISTERS, MAX_PREDICATES,
                                              MAX_CONVERGENCE_BARRIERS};
    struct extent extent = bank_extent(core, lane, kind);
    bank->count = (unsigned)MIN(extent.size / sizeof(uint32_t), most[kind]);
    bank->rest = missing_because(&extent);
    if (!store_read(core->store, extent.offset, bank->count * sizeof(uint32_t), bank->words)) {
        bank->count = 0;
        bank->rest = UNREADABLE;
    }
}

enum availability lane_read_word(struct core *core, const struct lane *lane, enum bank_kind kind,
                                 unsigned index, uint32_t *word)
{
    struct extent extent = bank_extent(core, lane, kind);
    if (index >= extent.size / sizeof *word)
        return missing_because(&extent);
    prefetch_next_lane(core, lane->warp, extent.offset + index * sizeof *word);
    return store_read(core->store, extent.offset + index * sizeof *word, sizeof *word, word) ? KNOWN
                                                                                             : UNREADABLE;
}

struct extent lane_local_memory(struct core *core, const struct lane *lane, uint64_t *address)
{
    return lane_section(core, SECTION_LOCAL, lane->sections.local, address);
}

int compare_lanes(const struct lane *a, const struct lane *b)
{
    int order = a->warp->block == b->warp->block ? 0 : compare_blocks(a->warp->block, b->warp->block);
    return order ? order : compare_xyz(a->row.thread, b->row.thread);
}
