#include "analysis/derive/rounds.h"

enum { MOST_VISITS = 64 };

bool rounds_is_carried_at(const struct term *term, const struct scene *scene, uint32_t top)
{
    return term->kind == TERM_CARRIED && term->birth.scene == scene &&
           term->birth.number == scene->flow.nodes[top].first;
}

uint32_t rounds_top_of(const struct term *term, const struct scene *scene)
{
    return term->kind == TERM_CARRIED && term->birth.scene == scene
               ? flow_node_at(&scene->flow, term->birth.number)
               : 0;
}

// A leaf at the end of a node has the number of the next instruction.
uint32_t rounds_birth_node(const struct term *term, const struct scene *scene)
{
    uint32_t number = term->birth.number;
    if (term->birth.scene != scene || term->load.is_exact)
        return 0;
    return MAX(flow_node_at(&scene->flow, number),
               term->kind == TERM_UNKNOWN && number ? flow_node_at(&scene->flow, number - 1) : 0);
}

static bool is_in_loop(const struct flow *flow, uint32_t node, uint32_t loop)
{
    return graph_loop_holds(flow->graph, loop, &flow->graph->blocks.items[flow->nodes[node].block]);
}

// The lane has left a loop that is not around the instruction of interest, by one of its ways out.
static struct term *way_out(struct scene *scene, uint32_t top)
{
    const struct flow *flow = &scene->flow;
    struct terms *terms = &scene->slicer->terms;
    uint32_t loop = flow->graph->blocks.items[flow->nodes[top].block].loop;
    bool is_left = loop != NOWHERE && flow->graph->loops.items[loop].header == flow->nodes[top].block &&
                   !scene_loop_is_around(scene, flow->nodes[top].first);
    struct term *leaves = term_constant(terms, 1, !is_left);
    for (uint32_t node = 1; is_left && node < flow->count; node++)
        for (uint32_t i = 0; i < flow->nodes[node].source_count; i++) {
            uint32_t from = flow->nodes[node].sources[i];
            if (from >= top && is_in_loop(flow, from, loop) && !is_in_loop(flow, node, loop))
                leaves = term_binary(terms, TERM_OR, leaves, slice_edge(scene, from, node));
        }
    return leaves;
}

struct term *rounds_repeats(struct scene *scene, uint32_t node)
{
    struct terms *terms = &scene->slicer->terms;
    const struct flow_node *top = &scene->flow.nodes[node];
    struct term *repeats = term_constant(terms, 1, 0);
    for (uint32_t way = 0; way < top->source_count; way++)
        if (top->sources[way] >= node)
            repeats = term_binary(terms, TERM_OR, repeats,
                                  flow_dominates(&scene->flow, node, top->sources[way])
                                      ? slice_way(scene, node, way)
                                      : &terms->nothing);
    return repeats;
}

static void add_loop(struct rounds *rounds, struct scene *scene, uint32_t node)
{
    struct terms *terms = &scene->slicer->terms;
    const struct flow_node *top = &scene->flow.nodes[node];
    if (top->sources[top->source_count - 1] < node)
        return;
    struct term *repeats = rounds_repeats(scene, node), *is_first = term_constant(terms, 1, 1);
    for (size_t i = 0; i < scene->slicer->carried.count; i++) {
        struct term *term = scene->slicer->carried.items[i];
        if (rounds_is_carried_at(term, scene, node))
            is_first =
                term_binary(terms, TERM_AND, is_first, term_binary(terms, TERM_EQUAL, term, term->first));
    }
    rounds->loops[rounds->count++] =
        (struct carrying_loop){scene, node, is_first, repeats, way_out(scene, node)};
}

void rounds_prepare(struct rounds *rounds, struct scene *scene, struct position position)
{
    const struct graph *graph = scene->flow.graph;
    const struct slicer *slicer = scene->slicer;
    // Each turn finds the next top, by its node.
    for (uint32_t last = 0, next, turn = 0; turn < MOST_LOOPS; last = next, turn++) {
        next = NOWHERE;
        for (uint32_t i = graph_block(graph, position.number)->loop; i != NOWHERE;
             i = graph->loops.items[i].parent) {
            uint32_t node = scene->flow.node_of[graph->loops.items[i].header];
            next = node > last ? MIN(next, node) : next;
        }
        for (size_t i = 0; i < slicer->carried.count; i++) {
            uint32_t node =
                slicer->carried.items[i]->is_related ? rounds_top_of(slicer->carried.items[i], scene) : 0;
            next = node > last ? MIN(next, node) : next;
        }
        if (next == NOWHERE)
            return;
        add_loop(rounds, scene, next);
    }
}

void rounds_gather(struct rounds *rounds)
{
    for (struct carrying_loop *loop = rounds->loops; loop < rounds->loops + rounds->count; loop++) {
        const struct slicer *slicer = loop->scene->slicer;
        for (size_t i = 0; i < slicer->carried.count && loop->carried_count < MOST_CARRIED; i++)
            if (rounds_is_carried_at(slicer->carried.items[i], loop->scene, loop->top) &&
                slicer->carried.items[i]->next)
                loop->carried[loop->carried_count++] = slicer->carried.items[i];
    }
}

void rounds_try(const struct rounds *rounds, struct solver *solver)
{
    for (unsigned i = 0; i < rounds->count; i++) {
        size_t mark = solver->changes.count;
        const struct term *repeats = rounds->loops[i].repeats;
        struct flow_node *top = &rounds->loops[i].scene->flow.nodes[rounds->loops[i].top];
        top->has_one_round = solver_try(solver, rounds->loops[i].is_first, (struct bits){1, 1}) &&
                             term_is_known(repeats) && !repeats->known.value;
        if (!top->has_one_round)
            solver_undo(solver, mark);
    }
}

// The low word of a term as `times` * the counter + a step, which is the same in every round.
struct stride {
    const struct term *counter;
    uint32_t times, step;
    unsigned depth, visits;
};

static bool add_to_stride(struct stride *stride, const struct term *term)
{
    if (term == stride->counter ||
        (term->loop_depth < stride->depth && (uint32_t)term->known.mask == UINT32_MAX)) {
        stride->times += term == stride->counter;
        stride->step += term == stride->counter ? 0 : (uint32_t)term->known.value;
        return true;
    }
    if (++stride->visits > MOST_VISITS)
        return false;
    if (term->kind == TERM_ADD)
        return add_to_stride(stride, term->operands[0]) && add_to_stride(stride, term->operands[1]);
    return (term->kind == TERM_SAME || term->kind == TERM_LOW || term->kind == TERM_PAIR ||
            term->kind == TERM_ZERO_EXTEND) &&
           add_to_stride(stride, term->operands[0]);
}

// With a step of many low zeros, it could have come back to an earlier value.
static bool tells_round(const struct term *carried, unsigned depth)
{
    struct stride stride = {carried, .depth = depth};
    return carried->width == 32 && carried->next && term_is_known(carried) && term_is_known(carried->first) &&
           add_to_stride(&stride, carried->next) && stride.times == 1 && stride.step % (1 << 24) != 0;
}

bool rounds_are_counted(const struct carrying_loop *loop)
{
    uint32_t first = loop->scene->flow.nodes[loop->top].first;
    for (unsigned i = 0; i < loop->carried_count && scene_loop_is_around(loop->scene, first); i++)
        if (tells_round(loop->carried[i], scene_loop_depth(loop->scene, first)))
            return true;
    return false;
}

bool rounds_counter_is_first(const struct scene *scene, uint32_t top)
{
    const struct slicer *slicer = scene->slicer;
    uint32_t first = scene->flow.nodes[top].first;
    for (size_t i = 0; top && scene_loop_is_around(scene, first) && i < slicer->carried.count; i++) {
        const struct term *term = slicer->carried.items[i];
        if (rounds_is_carried_at(term, scene, top) && term->known.value == term->first->known.value &&
            tells_round(term, scene_loop_depth(scene, first)))
            return true;
    }
    return false;
}

bool rounds_are_first(struct scene *scene, struct position position, unsigned depth)
{
    const struct graph *graph = scene->flow.graph;
    const struct loop *loops = graph->loops.items;
    for (uint32_t i = graph_block(graph, position.number)->loop; i != NOWHERE; i = loops[i].parent) {
        uint32_t top = scene->flow.node_of[loops[i].header];
        if (loops[i].depth <= depth && !scene->flow.nodes[top].has_one_round &&
            !rounds_counter_is_first(scene, top))
            return false;
    }
    return true;
}
