#include "analysis/derive/detours.h"

enum { MOST_SKIPS = 16 };

// Its node in the earlier scene, or 0.
static uint32_t outermost_top(const struct scene *after)
{
    const struct scene *before = after->earlier;
    const struct loop *loops = before->flow.graph->loops.items;
    uint32_t top = 0;
    for (uint32_t i = before->loop; i != NOWHERE; i = loops[i].parent)
        top = after->flow.node_of[loops[i].header] ? before->flow.node_of[loops[i].header] : top;
    return top;
}

// By node, those that lead from the top to the goal without beginning a new round around it.
static const bool *nodes_leading(const struct scene *scene, uint32_t top, uint32_t goal)
{
    const struct flow *flow = &scene->flow;
    bool *leads = ARENA_NEW(flow->arena, bool, flow->count);
    if (!leads)
        return NULL;
    uint32_t depth = 0;
    leads[flow->stack[depth++] = goal] = true;
    while (depth) {
        uint32_t node = flow->stack[--depth];
        for (uint32_t i = 0; node != top && i < flow->nodes[node].source_count; i++) {
            uint32_t from = flow->nodes[node].sources[i];
            if (!leads[from] && (from < node || !scene_loop_is_around(scene, flow->nodes[node].first)))
                leads[flow->stack[depth++] = from] = true;
        }
    }
    return leads;
}

static struct term *ways_past(struct scene *scene, uint32_t top, uint32_t goal)
{
    const struct flow *flow = &scene->flow;
    struct terms *terms = &scene->slicer->terms;
    const bool *leads = flow_dominates(flow, top, goal) ? nodes_leading(scene, top, goal) : NULL;
    struct term *skips = leads ? term_constant(terms, 1, 0) : &terms->nothing;
    unsigned depth = scene_loop_depth(scene, flow->nodes[top].first), count = 0;
    for (uint32_t node = top; leads && node < flow->count; node++) {
        const struct flow_node *to = &flow->nodes[node];
        for (uint32_t i = 0; i < to->source_count; i++) {
            uint32_t from = to->sources[i];
            bool goes_on = leads[node] && (from < node || !scene_loop_is_around(scene, to->first));
            if (leads[from] && from != goal && !goes_on && scene_loop_depth(scene, to->first) >= depth)
                skips = count++ < MOST_SKIPS ? term_binary(terms, TERM_OR, skips, slice_way(scene, node, i))
                                             : &terms->nothing;
        }
    }
    return skips;
}

bool detours_assume_none(struct detours *detours, struct solver *solver, const struct scene *after)
{
    detours->mark = solver->changes.count;
    detours->settled = solver->settled;
    return outermost_top(after) && rounds_try_first(solver, after, after->earlier->loop, NOWHERE);
}

void detours_conclude(struct detours *detours, struct replay *replay, struct solver *solver,
                      struct scene *after, const struct term *wanted)
{
    struct scene *before = after->earlier;
    uint32_t top = outermost_top(after);
    if (term_is_known(wanted)) {
        detours->loop = (struct carrying_loop){before, &before->flow.nodes[top]};
        detours->skips = detours->skips ? detours->skips : ways_past(before, top, after->since.node);
        solver_settle(solver);
        if (replay_refutes(replay, &detours->loop, detours->skips))
            return;
    }
    solver_undo(solver, detours->mark);
    solver->settled = detours->settled;
}
