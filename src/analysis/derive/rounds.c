#include "analysis/derive/rounds.h"

// Several times the furthest that a warp has been seen to run on.
enum { SHORT_WAY = 512, MOST_VISITS = 64 };

// The low word of a term as `times` * the counter + a step, which is the same in every round.
struct stride {
    const struct term *counter;
    uint32_t times, step;
    unsigned depth, visits;
};

static bool add_to_stride(struct stride *stride, const struct term *term)
{
    if (term == stride->counter || (term->loop_depth < stride->depth && (uint32_t)term->known.mask == UINT32_MAX)) {
        stride->times += term == stride->counter;
        stride->step += term == stride->counter ? 0 : (uint32_t)term->known.value;
        return true;
    }
    if (++stride->visits > MOST_VISITS)
        return false;
    if (term->kind == TERM_ADD)
        return add_to_stride(stride, term->operands[0]) && add_to_stride(stride, term->operands[1]);
    return (term->kind == TERM_SAME || term->kind == TERM_LOW || term->kind == TERM_PAIR || term->kind == TERM_ZERO_EXTEND) &&
           add_to_stride(stride, term->operands[0]);
}

// With a step of many low zeros, it could have come back to its first value.
static bool is_in_first_round(const struct term *carried, unsigned depth)
{
    struct stride stride = {carried, .depth = depth};
    return carried->width == 32 && carried->next && term_is_known(carried) && term_is_known(carried->first) &&
           carried->known.value == carried->first->known.value && add_to_stride(&stride, carried->next) && stride.times == 1 &&
           stride.step % (1 << 24) != 0;
}

bool rounds_are_first(struct scene *scene, struct position position, unsigned depth)
{
    const struct graph *graph = scene->flow.graph;
    const struct terms *terms = &scene->slicer->terms;
    for (uint32_t i = graph_block(graph, position.number)->loop; i != NOWHERE; i = graph->loops.items[i].parent) {
        const struct loop *loop = &graph->loops.items[i];
        bool is_first = loop->depth > depth;
        for (size_t j = 0; !is_first && j < terms->count; j++) {
            const struct term *term = terms->all[j];
            is_first = term->kind == TERM_CARRIED && term->birth.scene == scene &&
                       term->birth.number == graph->blocks.items[loop->header].first && is_in_first_round(term, loop->depth);
        }
        if (!is_first)
            return false;
    }
    return true;
}

static uint32_t distance_to_return(const struct flow *flow)
{
    uint32_t nearest = SHORT_WAY;
    for (uint32_t i = 0; i < flow->count; i++) {
        const struct flow_node *node = &flow->nodes[i];
        struct instruction last;
        if (node->distance >= nearest)
            continue;
        graph_decode(flow->graph, node->end - 1, &last);
        if (last.family == FAMILY_RETURN)
            nearest = MIN(nearest, node->distance + node->end - node->first);
    }
    return nearest;
}

// In a loop, or soon after a call that may have the same target.
static bool may_call_twice(const struct scene *caller, uint32_t number)
{
    const struct graph *graph = caller->flow.graph;
    struct instruction call, earlier;
    graph_decode(graph, number, &call);
    for (uint32_t i = number - MIN(number, SHORT_WAY); i < number; i++) {
        graph_decode(graph, i, &earlier);
        if (earlier.family == FAMILY_CALL && (call.has_target ? earlier.target == call.target : earlier.bits[0] == call.bits[0]))
            return true;
    }
    return graph_block(graph, number)->loop != NOWHERE;
}

bool may_be_called_again(const struct scene *after, struct position stop)
{
    const struct scene *scene = after->earlier;
    struct position there = scene_position(scene, stop.number);
    if (!scene->earlier || there.node == NOWHERE)
        return false;
    const struct flow_node *node = &scene->flow.nodes[there.node];
    if (distance_to_return(&after->flow) + node->distance + there.number - node->first >= SHORT_WAY)
        return false;
    for (; scene->earlier; scene = scene->earlier)
        if (may_call_twice(scene->earlier, scene->since.number))
            return true;
    return false;
}
