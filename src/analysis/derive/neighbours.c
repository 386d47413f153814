#include "analysis/derive/neighbours.h"

#include "analysis/derive/lift.h"
#include "eval/machine.h"

enum { MOST_VISITS = 64 };

uint64_t special_value(const struct lane *lane, uint64_t number)
{
    uint64_t own = UINT64_C(1) << lane->row.id,
             masks[] = {own, own - 1, 2 * own - 1, ~(2 * own - 1), ~(own - 1)};
    return number - SPECIAL_THREAD < 3       ? lane->row.thread[number - SPECIAL_THREAD]
           : number - SPECIAL_BLOCK < 3      ? lane->warp->block->row.index[number - SPECIAL_BLOCK]
           : number - SPECIAL_LANE_MASKS < 5 ? masks[number - SPECIAL_LANE_MASKS]
           : number == SPECIAL_LANE          ? lane->row.id
                                             : block_cluster_rank(lane->warp->block);
}

struct asking {
    struct machine machine; // of the other lane
    bool has_registers;     // it stands with the one that asks
    unsigned visits;
};

static bool value_in(struct asking *asking, const struct term *term, uint64_t *value)
{
    *value = term->known.value;
    if (term->kind == TERM_SPECIAL && term->detail != SPECIAL_SHARED_WINDOW) {
        *value = special_value(asking->machine.lane, term->detail);
        return true;
    }
    if (term->kind <= TERM_BANK || (asking->has_registers && !term->is_per_lane))
        return term_is_known(term);
    if (asking->has_registers && term->kept_in) {
        struct word word = machine_slot(&asking->machine, term->kept_in - 1U);
        *value = word.value;
        return word.state == KNOWN;
    }
    uint64_t values[MOST_OPERANDS] = {0};
    bool is_known = term->kind >= TERM_SAME && term->kind != TERM_CARRY && ++asking->visits <= MOST_VISITS;
    for (unsigned i = 0; is_known && i < MOST_OPERANDS && term->operands[i]; i++)
        is_known = value_in(asking, term->operands[i], &values[i]);
    *value = is_known ? term_compute(term, values) : 0;
    return is_known;
}

// A lane that has ended may have been the one that was read.
static bool is_shared(const struct neighbours *neighbours, struct core *core, const struct term *term)
{
    uint64_t first = 0, value;
    for (unsigned i = 0; i < neighbours->count; i++) {
        if (!value_in(&(struct asking){{core, &neighbours->lanes[i]}}, term, &value) || (i && value != first))
            return false;
        first = value;
    }
    return neighbours->count == WARP_LANES;
}

bool neighbours_read(struct neighbours *neighbours, struct core *core, const struct lane *lane,
                     const struct term *leaf, uint64_t *value)
{
    enum { UNASKED, VARIES, SHARED };
    if (neighbours->warp != lane->warp) {
        *neighbours = (struct neighbours){lane->warp};
        neighbours->count = warp_read_lanes(core, lane->warp, neighbours->lanes);
    }
    if (leaf->kind == TERM_SHARED) {
        uint8_t *sharing = &neighbours->sharing[leaf->index];
        if (*sharing == UNASKED)
            *sharing = is_shared(neighbours, core, leaf->operands[0]) ? SHARED : VARIES;
        *value = *sharing == SHARED;
        return true;
    }
    for (const struct lane *other = neighbours->lanes; other < neighbours->lanes + neighbours->count; other++)
        if (term_is_known(leaf->operands[1]) && other->row.id == leaf->operands[1]->known.value)
            return value_in(&(struct asking){{core, other}, other->row.pc == lane->row.pc}, leaf->operands[0],
                            value);
    return false;
}
