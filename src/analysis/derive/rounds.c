#include "analysis/derive/rounds.h"

enum { MOST_VISITS = 64 };

static bool is_carried_at(const struct term *term, const struct scene *scene, const struct flow_node *top)
{
    return term->kind == TERM_CARRIED && term->birth.scene == scene && term->birth.number == top->first;
}

static bool is_in_loop(const struct flow *flow, uint32_t node, uint32_t loop)
{
    uint32_t inner = flow->graph->blocks.items[flow->nodes[node].block].loop;
    while (inner != NOWHERE && inner != loop)
        inner = flow->graph->loops.items[inner].parent;
    return inner == loop;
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

static void add_loop(struct rounds *rounds, struct scene *scene, uint32_t node)
{
    struct terms *terms = &scene->slicer->terms;
    struct flow_node *top = &scene->flow.nodes[node];
    struct term *repeats = term_constant(terms, 1, 0), *is_first = term_constant(terms, 1, 1);
    if (top->sources[top->source_count - 1] < node)
        return;
    for (uint32_t way = 0; way < top->source_count; way++)
        if (top->sources[way] >= node)
            repeats = term_binary(terms, TERM_OR, repeats,
                                  flow_dominates(&scene->flow, node, top->sources[way])
                                      ? slice_way(scene, node, way)
                                      : &terms->nothing);
    for (size_t i = 0; i < scene->slicer->carried.count; i++) {
        struct term *term = scene->slicer->carried.items[i];
        if (is_carried_at(term, scene, top))
            is_first =
                term_binary(terms, TERM_AND, is_first, term_binary(terms, TERM_EQUAL, term, term->first));
    }
    rounds->loops[rounds->count++] =
        (struct carrying_loop){scene, top, is_first, repeats, way_out(scene, node)};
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
            const struct term *term = slicer->carried.items[i];
            uint32_t node = term->kind == TERM_CARRIED && term->is_related && term->birth.scene == scene
                                ? flow_node_at(&scene->flow, term->birth.number)
                                : 0;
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
            if (is_carried_at(slicer->carried.items[i], loop->scene, loop->top) &&
                slicer->carried.items[i]->next)
                loop->carried[loop->carried_count++] = slicer->carried.items[i];
    }
}

void rounds_try(const struct rounds *rounds, struct solver *solver)
{
    for (unsigned i = 0; i < rounds->count; i++) {
        size_t mark = solver->changes.count;
        const struct term *repeats = rounds->loops[i].repeats;
        rounds->loops[i].top->has_one_round =
            solver_try(solver, rounds->loops[i].is_first, (struct bits){1, 1}) && term_is_known(repeats) &&
            !repeats->known.value;
        if (!rounds->loops[i].top->has_one_round)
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

static bool is_in_first_round(const struct term *carried, unsigned depth)
{
    return carried->known.value == carried->first->known.value && tells_round(carried, depth);
}

bool rounds_are_counted(const struct carrying_loop *loop)
{
    for (unsigned i = 0; i < loop->carried_count && scene_loop_is_around(loop->scene, loop->top->first); i++)
        if (tells_round(loop->carried[i], scene_loop_depth(loop->scene, loop->top->first)))
            return true;
    return false;
}

static bool has_first_round(const struct scene *scene, const struct loop *loop)
{
    const struct slicer *slicer = scene->slicer;
    uint32_t node = scene->flow.node_of[loop->header];
    const struct flow_node *top = &scene->flow.nodes[node];
    bool is_first = top->has_one_round;
    for (size_t i = 0; node && !is_first && i < slicer->carried.count; i++)
        is_first = is_carried_at(slicer->carried.items[i], scene, top) &&
                   is_in_first_round(slicer->carried.items[i], loop->depth);
    return is_first;
}

// A scene that begins inside a loop may carry values round it from any of its blocks.
static bool try_first_values(struct solver *solver, const struct scene *scene, uint32_t loop)
{
    for (size_t i = 0; i < scene->slicer->carried.count; i++) {
        struct term *term = scene->slicer->carried.items[i];
        if (term->kind == TERM_CARRIED && term->birth.scene == scene &&
            graph_block(scene->flow.graph, term->birth.number)->loop == loop &&
            !(solver_try(solver, term, term->first->known) && solver_try(solver, term->first, term->known)))
            return false;
    }
    return true;
}

bool rounds_try_first(struct solver *solver, const struct scene *scene, uint32_t inner, uint32_t end)
{
    enum { MOST_PASSES = 4 };
    const struct loop *loops = scene->flow.graph->loops.items;
    size_t start = solver->changes.count, mark = SIZE_MAX;
    bool fits = true;
    // A pair of terms that are equal by this may make another pair so.
    for (unsigned pass = 0; fits && pass < MOST_PASSES && mark != solver->changes.count; pass++) {
        mark = solver->changes.count;
        for (uint32_t i = inner; fits && i != end; i = loops[i].parent)
            fits = try_first_values(solver, scene, i);
    }
    if (!fits)
        solver_undo(solver, start);
    return fits;
}

void rounds_read_stop(struct solver *solver, const struct scene *after)
{
    const struct loop *loops = after->flow.graph->loops.items;
    for (uint32_t i = after->loop; i != NOWHERE; i = loops[i].parent)
        if (has_first_round(after, &loops[i]))
            rounds_try_first(solver, after, i, loops[i].parent);
}

bool rounds_are_first(struct scene *scene, struct position position, unsigned depth)
{
    const struct graph *graph = scene->flow.graph;
    const struct loop *loops = graph->loops.items;
    for (uint32_t i = graph_block(graph, position.number)->loop; i != NOWHERE; i = loops[i].parent)
        if (loops[i].depth <= depth && !has_first_round(scene, &loops[i]))
            return false;
    return true;
}
