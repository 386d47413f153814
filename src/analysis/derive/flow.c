#include "analysis/derive/flow.h"

// While it is built, the root goes by the number after the last block's.
struct walk {
    struct flow *flow;
    const struct flow_plan *plan;
    uint32_t root, root_block;
};

static uint32_t edge_count(const struct walk *walk, uint32_t block)
{
    if (block == walk->root && walk->plan->enters_block)
        return 1;
    return block == walk->plan->ends[0] || block == walk->plan->ends[1]
               ? 0
               : successor_count(
                     &walk->flow->graph->blocks.items[block == walk->root ? walk->root_block : block]);
}

static uint32_t edge(const struct walk *walk, uint32_t block, uint32_t index)
{
    const struct graph *graph = walk->flow->graph;
    if (block == walk->root && walk->plan->enters_block)
        return walk->root_block;
    uint32_t next =
        successor(graph, &graph->blocks.items[block == walk->root ? walk->root_block : block], index);
    return next == NOWHERE || !walk->plan->admits || walk->plan->admits[next] ? next : NOWHERE;
}

// Fills `order` from its end, as a depth-first search leaves each block. Returns the first place used.
static uint32_t search(const struct walk *walk, uint32_t *order, uint32_t *tried)
{
    uint32_t *stack = walk->flow->stack, depth = 0, place = walk->root + 1;
    for (stack[depth++] = walk->root; depth;) {
        uint32_t block = stack[depth - 1];
        if (tried[block] == edge_count(walk, block)) {
            order[--place] = stack[--depth];
            continue;
        }
        uint32_t next = edge(walk, block, tried[block]++);
        if (next != NOWHERE && !walk->flow->node_of[next]) {
            walk->flow->node_of[next] = true;
            stack[depth++] = next;
        }
    }
    return place;
}

// Counts each node's sources, or with `room`, lists them too.
static uint32_t link_nodes(const struct walk *walk, uint32_t *room)
{
    struct flow *flow = walk->flow;
    uint32_t edges = 0;
    for (uint32_t i = 0; room && i < flow->count; i++) {
        flow->nodes[i].sources = room;
        room += flow->nodes[i].source_count;
        flow->nodes[i].source_count = 0;
    }
    for (uint32_t i = 0; i < flow->count; i++) {
        uint32_t block = i ? flow->nodes[i].block : walk->root;
        for (uint32_t j = 0; j < edge_count(walk, block); j++) {
            if (edge(walk, block, j) == NOWHERE)
                continue;
            struct flow_node *to = &flow->nodes[flow->node_of[edge(walk, block, j)]];
            if (room)
                to->sources[to->source_count] = i;
            to->source_count++;
            edges++;
        }
    }
    return edges;
}

static uint32_t common_dominator(const struct flow *flow, uint32_t a, uint32_t b)
{
    while (a != b) {
        uint32_t *later = a > b ? &a : &b;
        *later = flow->nodes[*later].dominator;
    }
    return a;
}

// Cooper, Harvey and Kennedy's iteration. False for a tangle that no compiler makes, where it takes too long.
static bool find_dominators(struct flow *flow)
{
    enum { MOST_PASSES = 8 };
    bool changed = true;
    for (unsigned pass = 0; changed && pass < MOST_PASSES; pass++) {
        changed = false;
        for (uint32_t i = 1; i < flow->count; i++) {
            struct flow_node *node = &flow->nodes[i];
            uint32_t dominator = node->sources[0];
            node->distance = UINT32_MAX;
            for (uint32_t j = node->source_count; j-- > 0;) {
                const struct flow_node *source = &flow->nodes[node->sources[j]];
                if (node->sources[j] < i)
                    node->distance = MIN(node->distance, source->distance + source->end - source->first);
                if (node->sources[j] < i || pass)
                    dominator = common_dominator(flow, dominator, node->sources[j]);
            }
            changed |= !pass || node->dominator != dominator;
            node->dominator = dominator;
        }
    }
    return !changed;
}

bool flow_build(struct flow *flow, struct graph *graph, struct arena *arena, const struct flow_plan *plan)
{
    const struct basic_block *blocks = graph->blocks.items;
    struct walk walk = {flow, plan, (uint32_t)graph->blocks.count,
                        (uint32_t)(graph_block(graph, plan->first) - blocks)};
    size_t room = walk.root + 1;
    uint32_t *numbers = ARENA_NEW(arena, uint32_t, 4 * room);
    if (!numbers)
        return false;
    *flow = (struct flow){graph, arena, .node_of = numbers, .stack = numbers + room};
    uint32_t *order = numbers + 2 * room, first = search(&walk, order, numbers + 3 * room);
    flow->count = walk.root + 1 - first;
    if (!(flow->nodes = ARENA_NEW(arena, struct flow_node, flow->count)))
        return false;
    flow->nodes[0] = (struct flow_node){walk.root_block, plan->first,
                                        plan->enters_block ? plan->first : blocks[walk.root_block].end};
    for (uint32_t i = 1; i < flow->count; i++) {
        uint32_t block = order[first + i];
        flow->nodes[i] = (struct flow_node){block, blocks[block].first, blocks[block].end};
        flow->node_of[block] = i;
    }
    uint32_t *sources = ARENA_NEW(arena, uint32_t, link_nodes(&walk, NULL) + 1);
    if (sources)
        link_nodes(&walk, sources);
    return sources && find_dominators(flow);
}

static bool shorten(uint32_t *distance, uint32_t other, const struct flow_node *between)
{
    bool is_shorter = other != NOWHERE && other + (between->end - between->first) < *distance;
    *distance = is_shorter ? other + (between->end - between->first) : *distance;
    return is_shorter;
}

const bool *flow_short_ways(const struct flow *flow, uint32_t node, uint32_t longest)
{
    enum { MOST_PASSES = 16 };
    bool *admits = ARENA_NEW(flow->arena, bool, flow->graph->blocks.count), changed = true;
    uint32_t *from_root = ARENA_NEW(flow->arena, uint32_t, 2 * (size_t)flow->count);
    if (!admits || !from_root)
        return NULL;
    uint32_t *to_node = from_root + flow->count;
    memset(from_root, 0xff, 2 * sizeof *from_root * flow->count);
    from_root[0] = to_node[node] = 0;
    for (unsigned pass = 0; changed && pass < MOST_PASSES; pass++) {
        changed = false;
        for (uint32_t i = 0, back = flow->count - 1; i < flow->count; i++, back--) {
            const uint32_t *sources = flow->nodes[i].sources;
            for (uint32_t j = 0; j < flow->nodes[i].source_count; j++)
                changed |= shorten(&from_root[i], from_root[sources[j]], &flow->nodes[sources[j]]);
            sources = flow->nodes[back].sources;
            for (uint32_t j = 0; j < flow->nodes[back].source_count; j++)
                changed |= shorten(&to_node[sources[j]], to_node[back], &flow->nodes[sources[j]]);
        }
    }
    for (uint32_t i = 1; i < flow->count; i++)
        admits[flow->nodes[i].block] =
            changed || (uint64_t)from_root[i] + to_node[i] <= MAX(longest, from_root[node]);
    return admits;
}

uint32_t flow_node_at(const struct flow *flow, uint32_t number)
{
    if (number >= flow->nodes->first && number < flow->nodes->end)
        return 0;
    uint32_t node = flow->node_of[graph_block(flow->graph, number) - flow->graph->blocks.items];
    return node ? node : NOWHERE;
}

bool flow_dominates(const struct flow *flow, uint32_t a, uint32_t b)
{
    while (b > a)
        b = flow->nodes[b].dominator;
    return a == b;
}

const struct slot_set *flow_region_writes(struct flow *flow, uint32_t node, size_t *steps)
{
    struct flow_node *join = &flow->nodes[node];
    if (join->region_writes)
        return join->region_writes;
    struct slot_set writes = {0};
    uint32_t depth = 0;
    for (flow->stack[depth++] = node; depth;) {
        const struct flow_node *after = &flow->nodes[flow->stack[--depth]];
        // A region inside this one that is known is passed in one step.
        const uint32_t *sources = after->region_writes ? &after->dominator : after->sources;
        if (after->region_writes)
            slots_add_all(&writes, after->region_writes);
        for (uint32_t i = 0; i < (after->region_writes ? 1 : after->source_count); i++) {
            struct flow_node *source = &flow->nodes[sources[i]];
            if (sources[i] == join->dominator || source->visitor == node)
                continue;
            // Decoding the block is not counted: the graph keeps that, for all derivations.
            if (*steps == 0)
                return NULL;
            --*steps;
            source->visitor = node;
            slots_add_all(&writes, flow_writes(flow, source));
            if (source != join)
                flow->stack[depth++] = sources[i];
        }
    }
    return join->region_writes = arena_copy(flow->arena, &writes, 1, sizeof writes);
}
