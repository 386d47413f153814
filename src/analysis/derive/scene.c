#include "analysis/derive/scene.h"

struct scene *scene_open(struct slicer *slicer, const struct place *place, struct graph *graph,
                         const struct flow_plan *plan)
{
    struct scene *scene = ARENA_NEW(&slicer->terms.arena, struct scene, 1);
    if (!scene)
        return NULL;
    *scene = (struct scene){slicer, slicer->scene_count++, place, .loop = NOWHERE, .frame = scene};
    return flow_build(&scene->flow, graph, &slicer->terms.arena, plan) ? scene : NULL;
}

struct position scene_position(const struct scene *scene, uint32_t number)
{
    return (struct position){flow_node_at(&scene->flow, number), number};
}

unsigned scene_loop_depth(const struct scene *scene, uint32_t number)
{
    const struct loop *loops = scene->flow.graph->loops.items;
    uint32_t a = scene->loop, b = a == NOWHERE ? NOWHERE : graph_block(scene->flow.graph, number)->loop;
    // Outer loops have lower numbers.
    while (a != b && a != NOWHERE && b != NOWHERE) {
        uint32_t *inner = a > b ? &a : &b;
        *inner = loops[*inner].parent;
    }
    return a == b && a != NOWHERE ? loops[a].depth : 0;
}

bool scene_loop_is_around(const struct scene *scene, uint32_t number)
{
    uint32_t loop = graph_block(scene->flow.graph, number)->loop;
    return loop != NOWHERE && scene_loop_depth(scene, number) == scene->flow.graph->loops.items[loop].depth;
}

bool slot_is_uniform(uint32_t slot)
{
    return slot < SLOT_COUNT &&
           (slot >= SLOTS_UNIFORM_PREDICATES || (slot >= SLOTS_UNIFORM_REGISTERS && slot < SLOTS_PREDICATES));
}

unsigned slot_width(uint32_t slot)
{
    return slot >= SLOTS_PREDICATES && slot < SLOT_COUNT ? 1 : 32;
}

struct term scene_leaf(struct scene *scene, enum term_kind kind, enum leaf leaf, uint32_t number,
                       uint32_t slot)
{
    return (struct term){kind,
                         leaf >= LEAF_CHOICE ? 1 : slot_width(slot),
                         .detail = leaf,
                         .birth = {scene, number, slot},
                         .loop_depth = scene_loop_depth(scene, number),
                         .is_per_lane = leaf >= LEAF_CHOICE || !slot_is_uniform(slot)};
}

struct term *scene_unknown(struct scene *scene, enum leaf leaf, uint32_t number, uint32_t slot)
{
    struct term model = scene_leaf(scene, TERM_UNKNOWN, leaf, number, slot);
    return term_intern(&scene->slicer->terms, &model);
}
