#include "analysis/derive/slice.h"

#include "analysis/derive/results.h"

enum memo_kind { MEMO_RESULT, MEMO_JOIN, MEMO_CHOICE, MEMO_BRANCH };
enum { MOST_CONDITIONS = 6, MOST_WAYS = 64, MOST_JUDGED = 256 };

enum { SPARE_TERMS = 400 }; // for formulas

static struct position end_of(const struct scene *scene, uint32_t node)
{
    return (struct position){node, scene->flow.nodes[node].end};
}

static struct memo *memo_for(const struct scene *scene, enum memo_kind kind, uint32_t where, uint32_t slot)
{
    uint64_t key = (uint64_t)where << 32 | slot << 8 | scene->id << 2 | kind;
    struct slicer *slicer = scene->slicer;
    for (size_t i = key * UINT64_C(0x9e3779b97f4a7c15) >> 40;; i++) {
        struct memo *memo = &slicer->memos[i % MEMO_SIZE];
        if (memo->key == key + 1)
            return memo;
        if (memo->key)
            continue;
        if (slicer->memo_count++ >= (size_t)MEMO_SIZE / 4 * 3)
            return NULL;
        memo->key = key + 1;
        return memo;
    }
}

// It is no other term, and may be anything.
static struct term *give_up(struct scene *scene, struct position position, uint32_t slot)
{
    struct term model = scene_leaf(scene, TERM_UNKNOWN, LEAF_BEFORE,
                                   MIN(position.number, scene->flow.graph->instruction_count - 1), slot);
    model.detail =
        (uint64_t)(position.node + 1) << 8 | (position.number == scene->flow.nodes[position.node].end);
    model.loop_depth = scene_loop_depth(scene, scene->flow.nodes[position.node].first);
    model.is_from_stack = true;
    scene->slicer->gave_up = true;
    return term_intern(&scene->slicer->terms, &model);
}

// The nearest steps are taken in any case, so that an index with a long history does not hide its base.
static bool has_room(const struct slicer *slicer, size_t until)
{
    enum { NEAR = 6 };
    return slicer->terms.count < (slicer->depth <= NEAR ? slicer->most_terms - SPARE_TERMS : until);
}

// A predicate that the launch decides becomes a constant, so that what it rules out is never sliced.
static struct term *as_launched(struct slicer *slicer, struct term *predicate)
{
    if (!slicer->launch || predicate->kind == TERM_CONSTANT)
        return predicate;
    solver_settle(slicer->launch);
    return term_is_known(predicate) ? term_constant(&slicer->terms, 1, predicate->known.value) : predicate;
}

// A source that was written under the same guard has its new value.
static struct term *read_source(const struct lifting *lifting, unsigned slot)
{
    const struct reading *reading = lifting->context;
    struct term *term = slice_value(reading->scene, reading->position, slot), *guard = reading->guard;
    bool is_negated = guard && term_is_negation(guard);
    return guard && term->kind == TERM_SELECT &&
                   term->operands[0] == (is_negated ? guard->operands[0] : guard)
               ? term->operands[1 + is_negated]
               : term;
}

void reading_begin(struct reading *reading, struct scene *scene, struct position position)
{
    *reading = (struct reading){{&scene->slicer->terms, &reading->instruction, read_source, reading},
                                .scene = scene,
                                .position = position};
    graph_decode(scene->flow.graph, position.number, &reading->instruction);
    reading->guard =
        as_launched(scene->slicer, lift_condition(&reading->lifting, reading->instruction.guard));
}

// NULL when the instruction turns out to leave the slot alone.
static struct term *lift_writer(struct scene *scene, struct position position, uint32_t slot)
{
    struct slicer *slicer = scene->slicer;
    struct reading reading;
    reading_begin(&reading, scene, position);
    struct term *value = term_is(reading.guard, 0) ? NULL : result_in(&reading, slot);
    if (!value)
        return NULL;
    if (scene->delivers && position.node == 0 && position.number == scene->since.number)
        reading.guard = term_binary(&slicer->terms, TERM_AND, reading.guard, scene->delivers);
    if (term_is(reading.guard, 1))
        return value;
    // Another lane may have written what the warp shares.
    struct term *before = slot_is_uniform(slot) && !slot_is_uniform(reading.instruction.guard.slot)
                              ? scene_unknown(scene, LEAF_BEFORE, position.number, slot)
                              : slice_value(scene, position, slot);
    return term_select(&slicer->terms, reading.guard, value, before);
}

// Joins

// Whether the last instruction of a node sends the lane away.
static struct term *is_taken(struct scene *scene, uint32_t node)
{
    struct reading reading;
    reading_begin(&reading, scene, (struct position){node, scene->flow.nodes[node].end - 1});
    if (reading.instruction.operation != OPERATION_BRANCH || !reading.instruction.source_count)
        return reading.guard;
    return term_binary(
        &scene->slicer->terms, TERM_AND, reading.guard,
        as_launched(scene->slicer, lift_operand(&reading.lifting, reading.instruction.sources)));
}

// Behind a branch there are more branches, and most have nothing to do with the value that is wanted.
static struct term *branch_of(struct scene *scene, uint32_t node)
{
    struct slicer *slicer = scene->slicer;
    struct memo *memo = memo_for(scene, MEMO_BRANCH, node, 0);
    if (!memo || !slicer->depth)
        return is_taken(scene, node);
    if (memo->term)
        return memo->term;
    if (slicer->terms.count < slicer->branches_until)
        return memo->term = is_taken(scene, node);
    memo->term = scene_unknown(scene, LEAF_BRANCH, scene->flow.nodes[node].end - 1, 0);
    if (memo->term != &slicer->terms.nothing)
        ARRAY_ADD(&slicer->postponed, ((struct postponed){memo->term, scene, node}));
    return memo->term;
}

void slice_catch_up(struct slicer *slicer)
{
    for (size_t i = 0;
         i < slicer->postponed.count && slicer->terms.count + 2UL * SPARE_TERMS < slicer->most_terms; i++) {
        struct postponed branch = slicer->postponed.items[i];
        slice_allow(slicer, 16);
        struct term *condition = branch.name->first_user ? is_taken(branch.scene, branch.node) : NULL;
        if (condition && condition != &slicer->terms.nothing)
            term_make_same(branch.name, condition);
    }
    slicer->postponed.count = 0;
}

// Each slot that passes an edge asks for it.
static void read_ending(const struct scene *scene, struct flow_node *node)
{
    if (node->has_ending)
        return;
    struct instruction last;
    graph_decode(scene->flow.graph, node->end - 1, &last);
    node->has_ending = true;
    node->is_branch = last.operation == OPERATION_BRANCH;
    node->is_conditional = !always_holds(last.guard) || (node->is_branch && last.source_count);
}

struct term *slice_edge(struct scene *scene, uint32_t from, uint32_t to)
{
    struct flow_node *source = &scene->flow.nodes[from];
    const struct basic_block *block = &scene->flow.graph->blocks.items[source->block];
    struct terms *terms = &scene->slicer->terms;
    uint32_t target = scene->flow.nodes[to].block;
    if (source->first == source->end || block->case_count || block->successors[0] == block->successors[1])
        return term_constant(terms, 1, 1);
    read_ending(scene, source);
    struct term *leaves = source->is_conditional ? branch_of(scene, from) : term_constant(terms, 1, 1);
    return target != block->successors[0] ? leaves
           : source->is_branch            ? term_not(terms, leaves)
                                          : term_constant(terms, 1, 1);
}

bool slice_is_decided(const struct scene *scene, uint32_t node)
{
    const struct flow_node *to = &scene->flow.nodes[node];
    // Further ways in must close a loop that has no other entrance.
    for (uint32_t i = 1; i < to->source_count; i++)
        if (!flow_dominates(&scene->flow, node, to->sources[i]))
            return false;
    return to->source_count && to->sources[0] == to->dominator &&
           !scene->flow.graph->blocks.items[scene->flow.nodes[to->dominator].block].case_count;
}

struct term *slice_arrival(struct scene *scene, uint32_t node)
{
    return slice_is_decided(scene, node) ? slice_edge(scene, scene->flow.nodes[node].dominator, node)
                                         : term_constant(&scene->slicer->terms, 1, 1);
}

struct term *slice_way(struct scene *scene, uint32_t node, uint32_t way)
{
    const struct flow_node *nodes = scene->flow.nodes;
    uint32_t from = nodes[node].sources[way];
    if (nodes[from].is_dead)
        return term_constant(&scene->slicer->terms, 1, 0);
    struct term *condition = slice_edge(scene, from, node);
    for (unsigned i = 0; i < MOST_CONDITIONS && from != nodes[node].dominator && from != node;
         i++, from = nodes[from].dominator)
        condition = term_binary(&scene->slicer->terms, TERM_AND, condition, slice_arrival(scene, from));
    return condition;
}

// True if the lane came by that way, and false if it came by a later one of the `count`.
static struct term *choice(struct scene *scene, uint32_t node, uint32_t way, uint32_t count)
{
    struct terms *terms = &scene->slicer->terms;
    struct memo *memo = memo_for(scene, MEMO_CHOICE, node, way);
    if (memo && memo->term)
        return memo->term;
    struct term *own = slice_way(scene, node, way), *others = term_constant(terms, 1, 0);
    for (uint32_t i = way + 1; i < count; i++)
        others = term_binary(terms, TERM_OR, others, slice_way(scene, node, i));
    struct term *free = scene_unknown(scene, LEAF_CHOICE, scene->flow.nodes[node].first, way),
                *result = own == term_not(terms, others)
                              ? own
                              : term_binary(terms, TERM_AND, own,
                                            term_binary(terms, TERM_OR, free, term_not(terms, others)));
    return memo ? memo->term = result : result;
}

static bool is_open(struct scene *scene, uint32_t from, uint32_t to)
{
    return !scene->flow.nodes[from].is_dead && !term_is(slice_edge(scene, from, to), 0);
}

// Finds the nodes that this launch never runs, between a join and its dominator.
static void judge_region(struct scene *scene, uint32_t join)
{
    struct flow_node *nodes = scene->flow.nodes;
    unsigned left = MOST_JUDGED;
    for (uint32_t i = nodes[join].dominator + 1; i < join && left && scene->slicer->launch; i++) {
        if (scene->slicer->terms.count >= scene->slicer->branches_until)
            return;
        if (nodes[i].is_judged)
            continue;
        nodes[i].is_judged = true;
        bool is_reached = false;
        for (uint32_t j = 0; j < nodes[i].source_count && !is_reached; j++)
            is_reached = nodes[i].sources[j] >= i ? !flow_dominates(&scene->flow, i, nodes[i].sources[j])
                                                  : is_open(scene, nodes[i].sources[j], i);
        nodes[i].is_dead = !is_reached;
        left -= is_reached;
    }
}

// Of the ways from `first` to before `end`; NULL when none is open. Those that close a loop were taken in
// some other round, so nothing tells which.
static struct term *merge(struct scene *scene, uint32_t node, uint32_t first, uint32_t end, uint32_t slot)
{
    const struct flow_node *join = &scene->flow.nodes[node];
    struct term *result = NULL;
    for (uint32_t way = end; way-- > first;) {
        if (!first && end > 1 && !is_open(scene, join->sources[way], node))
            continue;
        struct term *value = slice_value(scene, end_of(scene, join->sources[way]), slot);
        if (result && value != result)
            value = term_select(&scene->slicer->terms,
                                first ? scene_unknown(scene, LEAF_CHOICE, join->first, way)
                                      : choice(scene, node, way, end),
                                value, result);
        result = value;
    }
    return result;
}

static struct term *join_value(struct scene *scene, uint32_t node, uint32_t slot, struct memo *memo)
{
    const struct flow_node *join = &scene->flow.nodes[node];
    uint32_t entries = 0;
    bool is_regular = join->source_count <= MOST_WAYS && has_room(scene->slicer, scene->slicer->joins_until);
    for (uint32_t i = 0; is_regular && i < join->source_count; i++) {
        entries += join->sources[i] < node;
        is_regular = join->sources[i] < node || flow_dominates(&scene->flow, node, join->sources[i]);
    }
    if (is_regular && entries > 1)
        judge_region(scene, node);
    struct term *first = is_regular ? merge(scene, node, 0, entries, slot) : NULL;
    if (!first)
        return give_up(scene, (struct position){node, join->first}, slot);
    // The search may have come round an outer loop to this one.
    if (entries == join->source_count || memo->term)
        return memo->term ? memo->term : first;
    struct term model = scene_leaf(scene, TERM_CARRIED, LEAF_BEFORE, join->first, slot);
    model.first = first;
    model.is_from_stack = first->is_from_stack;
    struct term *carried = memo->term = term_intern(&scene->slicer->terms, &model);
    ARRAY_ADD(&scene->slicer->carried, carried);
    struct term *next = merge(scene, node, entries, join->source_count, slot);
    if (carried == &scene->slicer->terms.nothing)
        return carried;
    carried->next = next;
    while (next->kind == TERM_SAME)
        next = next->operands[0];
    if ((next != carried && next != first) || first == &scene->slicer->terms.nothing)
        return carried;
    term_make_same(carried, first);
    return first;
}

static struct term *root_value(struct scene *scene, uint32_t slot)
{
    bool is_spill = slot >= FIRST_SPILL && slot < SPILLS_END;
    if (scene->earlier && (!is_spill || scene->earlier->frame == scene->frame))
        return slice_value(scene->earlier, scene->since, slot);
    struct term model = scene_leaf(scene, TERM_UNKNOWN, LEAF_BEFORE, scene->flow.nodes->first, slot);
    model.detail = UINT64_MAX;
    model.loop_depth = 0;
    return term_intern(&scene->slicer->terms, &model);
}

// The latest write in the position's node, or NULL.
static struct term *written_in_node(struct scene *scene, struct position position, uint32_t slot)
{
    struct slicer *slicer = scene->slicer;
    uint32_t first = MIN(scene->flow.nodes[position.node].first + (scene->is_after_return && !position.node),
                         position.number);
    bool is_stack = slot >= FIRST_STACK_SLOT;
    if (!writes_have(flow_writes(&scene->flow, &scene->flow.nodes[position.node]),
                     is_stack ? SLOT_STACK : slot))
        return NULL;
    for (uint32_t end = position.number;
         slicer->steps &&
         (end = last_writer(scene->flow.graph, first, end, is_stack ? SLOT_STACK : slot)) != NOWHERE;) {
        struct position writer = {position.node, end};
        slicer->steps -= MIN(slicer->steps, 4);
        // Most stores are to other words, and are not worth remembering.
        struct memo *memo = is_stack ? NULL : memo_for(scene, MEMO_RESULT, end, slot);
        if (is_stack ? slicer->terms.count >= slicer->joins_until : !memo)
            return give_up(scene, position, slot);
        // It still has one name, wherever it is met.
        if (memo && !memo->term && !has_room(slicer, slicer->results_until))
            memo->term = give_up(scene, (struct position){position.node, end + 1}, slot);
        struct term *value = memo && memo->term ? memo->term : lift_writer(scene, writer, slot);
        if (memo && !memo->term)
            memo->term = value;
        if (value)
            return memo ? memo->term : value;
    }
    return NULL;
}

static struct term *search(struct scene *scene, struct position position, uint32_t slot)
{
    struct slicer *slicer = scene->slicer;
    for (;; position = end_of(scene, scene->flow.nodes[position.node].dominator)) {
        struct flow_node *node = &scene->flow.nodes[position.node];
        struct term *value = written_in_node(scene, position, slot);
        if (value)
            return value;
        if (slicer->steps == 0)
            return NULL;
        slicer->steps--;
        if (position.node == 0)
            return root_value(scene, slot);
        if (node->source_count == 1)
            continue;
        const struct slot_set *writes = flow_region_writes(&scene->flow, position.node, &slicer->steps);
        if (writes && !writes_have(writes, slot >= FIRST_STACK_SLOT ? SLOT_STACK : slot))
            continue;
        struct memo *memo = writes ? memo_for(scene, MEMO_JOIN, position.node, slot) : NULL;
        if (memo && !memo->term) {
            value = join_value(scene, position.node, slot, memo);
            return memo->term = value;
        }
        return memo ? memo->term : NULL;
    }
}

void slice_allow(struct slicer *slicer, unsigned parts)
{
    size_t used = slicer->terms.count,
           share = (slicer->most_terms - MIN(used + SPARE_TERMS, slicer->most_terms)) / parts;
    slicer->branches_until = used + share / 3;
    slicer->joins_until = used + share * 2 / 3;
    slicer->results_until = used + share;
}

struct term *slice_value(struct scene *scene, struct position position, uint32_t slot)
{
    struct slicer *slicer = scene->slicer;
    struct term *value = NULL;
    if (slicer->depth++ < DEEPEST_SLICE)
        value = search(scene, position, slot);
    slicer->depth--;
    return value ? value : give_up(scene, position, slot);
}
