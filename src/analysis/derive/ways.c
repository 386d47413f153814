#include "analysis/derive/ways.h"

// A way without an access is not the lane's, unless it comes to one later.
bool sighting_merge(struct sighting *sighting, struct sighting other)
{
    struct sighting before = *sighting;
    if (!before.left || !other.left) {
        *sighting = before.left ? before : other;
        return other.left;
    }
    if (other.address.grade != GRADE_EXACT || other.address.number != before.address.number)
        sighting->address.grade = GRADE_LOST;
    sighting->left = MAX(before.left, other.left);
    sighting->is_passed |= other.is_passed;
    return sighting->left != before.left || sighting->address.grade != before.address.grade ||
           sighting->is_passed != before.is_passed;
}

bool way_merge(struct way *way, const struct way *other)
{
    bool has_changed = sighting_merge(&way->sighting, other->sighting);
    return cells_merge(&way->cells, &other->cells) || has_changed;
}

bool ways_stand_together(const struct way *a, const struct way *b)
{
    return a->number == b->number && a->call_count == b->call_count &&
           memcmp(a->returns, b->returns, a->call_count * sizeof *a->returns) == 0;
}

bool ways_start(struct ways *ways, uint32_t number)
{
    ways->count = 0;
    ways->has_lost_some = false;
    if (ways->running || (ways->running = ARENA_NEW(ways->flow->arena, struct way, 1)))
        *ways->running = (struct way){number};
    return ways->running;
}

void ways_fork(struct ways *ways)
{
    for (unsigned i = 0; i < ways->count; i++)
        if (ways_stand_together(ways->waiting[i], ways->running)) {
            way_merge(ways->waiting[i], ways->running);
            return;
        }
    struct way **place = ways->count < MOST_WAITING ? &ways->waiting[ways->count] : NULL;
    if (place && (*place || (*place = ARENA_NEW(ways->flow->arena, struct way, 1)))) {
        **place = *ways->running;
        ways->count++;
    } else {
        ways->has_lost_some = true;
    }
}

// Ways wait for those that may still join them: in deeper calls, in deeper loops, and earlier in the code.
static uint64_t turn_of(const struct flow *flow, const struct way *way)
{
    const struct graph *graph = flow->graph;
    const struct basic_block *block = graph_block(graph, way->number);
    unsigned depth = block->loop == NOWHERE ? 0 : MIN(graph->loops.items[block->loop].depth, UINT8_MAX);
    return (uint64_t)(MOST_CALLS - way->call_count) << 48 | (uint64_t)(UINT8_MAX - depth) << 40 |
           (way->call_count ? way->number : flow->node_of[block - graph->blocks.items]);
}

bool ways_take_turn(struct ways *ways, bool goes_on)
{
    unsigned first = 0;
    uint64_t earliest = UINT64_MAX;
    for (unsigned i = 0; i < ways->count; i++) {
        uint64_t turn = turn_of(ways->flow, ways->waiting[i]);
        first = turn < earliest ? i : first;
        earliest = MIN(earliest, turn);
    }
    if (!ways->count || (goes_on && turn_of(ways->flow, ways->running) < earliest))
        return goes_on;
    if (goes_on)
        ways_fork(ways);
    struct way *spare = ways->running;
    ways->running = ways->waiting[first];
    ways->waiting[first] = ways->waiting[--ways->count];
    ways->waiting[ways->count] = spare;
    return true;
}
