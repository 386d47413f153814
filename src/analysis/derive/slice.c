#include "analysis/derive/slice.h"

#include "analysis/derive/window.h"

enum memo_kind { MEMO_RESULT, MEMO_JOIN, MEMO_CHOICE, MEMO_BRANCH };
enum { MOST_CONDITIONS = 6, MOST_WAYS = 64, MOST_JUDGED = 256, FIRST_ARGUMENT = 4, ARGUMENT_REGISTERS = 12 };

enum { SPARE_TERMS = 400 }; // for formulas

// Tells apart the leaves that arise at one instruction for one slot.
enum leaf { LEAF_RESULT, LEAF_BEFORE, LEAF_CHOICE, LEAF_BRANCH };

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

static struct position end_of(const struct scene *scene, uint32_t node)
{
    return (struct position){node, scene->flow.nodes[node].end};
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

static struct term leaf_model(struct scene *scene, enum term_kind kind, enum leaf leaf, uint32_t number,
                              uint32_t slot)
{
    bool is_bit = leaf >= LEAF_CHOICE || (slot >= SLOTS_PREDICATES && slot < SLOT_COUNT);
    return (struct term){kind,
                         is_bit ? 1 : 32,
                         .detail = leaf,
                         .birth = {scene, number, slot},
                         .loop_depth = scene_loop_depth(scene, number),
                         .is_per_lane = leaf >= LEAF_CHOICE || !slot_is_uniform(slot)};
}

static struct term *unknown(struct scene *scene, enum leaf leaf, uint32_t number, uint32_t slot)
{
    struct term model = leaf_model(scene, TERM_UNKNOWN, leaf, number, slot);
    return term_intern(&scene->slicer->terms, &model);
}

// It is no other term, and may be anything.
static struct term *give_up(struct scene *scene, struct position position, uint32_t slot)
{
    struct term model = leaf_model(scene, TERM_UNKNOWN, LEAF_BEFORE,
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
    return slicer->terms.count < (slicer->depth <= NEAR ? MOST_TERMS - SPARE_TERMS : until);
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

// The stack

// The low word of an address, as a sum.
struct stack_sum {
    uint32_t offset;
    int roots, windows;
    unsigned visits;
};

static bool add_to_stack_sum(const struct slicer *slicer, const struct term *term, int sign,
                             struct stack_sum *sum)
{
    if (++sum->visits > 128)
        return false;
    sum->roots += term == slicer->stack_root ? sign : 0;
    switch (term == slicer->stack_root ? TERM_CONSTANT : term->kind) {
    case TERM_CONSTANT:
        sum->offset += term == slicer->stack_root ? 0 : (uint32_t)sign * (uint32_t)term->detail;
        return true;
    case TERM_BANK:
        sum->windows += sign;
        return true;
    case TERM_ADD:
        return add_to_stack_sum(slicer, term->operands[0], sign, sum) &&
               add_to_stack_sum(slicer, term->operands[1], sign, sum);
    case TERM_MULTIPLY:
        return term_is(term->operands[1], UINT64_MAX) &&
               add_to_stack_sum(slicer, term->operands[0], -sign, sum);
    case TERM_SAME:
    case TERM_LOW:
    case TERM_PAIR:
    case TERM_ZERO_EXTEND:
        return add_to_stack_sum(slicer, term->operands[0], sign, sum);
    default:
        return false;
    }
}

// Where in the stack an address is fixed, in bytes from the first stack slot; or NOWHERE. A generic one has
// the local window added to it.
static uint32_t stack_offset(const struct slicer *slicer, const struct term *address, enum space space)
{
    struct stack_sum sum = {STACK_REACH};
    return (space == SPACE_LOCAL || space == SPACE_GENERIC) && address->is_from_stack &&
                   add_to_stack_sum(slicer, address, 1, &sum) && sum.roots == 1 &&
                   sum.windows == (space == SPACE_GENERIC) && sum.offset < 2 * STACK_REACH
               ? sum.offset
               : NOWHERE;
}

static bool is_given_stack(const struct reading *reading)
{
    for (unsigned i = 0; i < ARGUMENT_REGISTERS; i++)
        if (slice_value(reading->scene, reading->position, FIRST_ARGUMENT + i)->is_from_stack)
            return true;
    return false;
}

// NULL for a word beyond the registers.
static struct term *word_of_store(const struct reading *reading, uint32_t word)
{
    struct operand data = reading->instruction.sources[0];
    data.slot = (uint16_t)(data.slot + word);
    data.count = 1;
    return data.kind == OPERAND_REGISTER && data.slot >= ZERO_REGISTER
               ? NULL
               : lift_operand(&reading->lifting, &data);
}

// A narrow value has a word to itself.
static struct term *spilled(const struct reading *reading, uint32_t slot)
{
    const struct instruction *instruction = &reading->instruction;
    struct terms *terms = reading->lifting.terms;
    uint32_t first = spill_slot(reading->scene->flow.graph, reading->position.number, instruction);
    struct term *value = instruction->accesses->offset % 4 ? NULL : word_of_store(reading, slot - first);
    if (!value)
        return &terms->nothing;
    uint64_t kept = width_mask(8 * MIN(instruction->accesses->size, 4));
    return kept == UINT32_MAX
               ? value
               : term_binary(terms, TERM_OR, term_with(terms, TERM_AND, value, kept),
                             term_with(terms, TERM_AND,
                                       unknown(reading->scene, LEAF_RESULT, reading->position.number, slot),
                                       ~kept));
}

// What a store or a call leaves in a word of the stack. NULL when it leaves it alone.
static struct term *stored(const struct reading *reading, uint32_t slot)
{
    const struct instruction *instruction = &reading->instruction;
    const struct memory_operand *access = instruction->accesses;
    if (instruction->family == FAMILY_CALL && !is_given_stack(reading))
        return NULL;
    if (instruction->access_count == 1) {
        struct term *address = lift_address(&reading->lifting, access);
        uint32_t start = stack_offset(reading->scene->slicer, address, access->space),
                 own = (slot - FIRST_STACK_SLOT) * 4;
        if (start == NOWHERE ? access->space != SPACE_LOCAL && !address->is_from_stack
                             : own + 4 <= start || start + access->size <= own)
            return NULL;
        if (start != NOWHERE && instruction->operation == OPERATION_STORE && access->size >= 4 &&
            start % 4 == 0) {
            struct term *value = word_of_store(reading, (own - start) / 4);
            return value ? value : &reading->lifting.terms->nothing;
        }
    }
    return unknown(reading->scene, LEAF_RESULT, reading->position.number, slot);
}

// NULL when the word cannot be traced to its store.
static struct term *loaded_from_stack(const struct reading *reading, const struct term *address,
                                      unsigned word)
{
    const struct memory_operand *access = reading->instruction.accesses;
    struct slicer *slicer = reading->scene->slicer;
    uint32_t slot = spill_slot(reading->scene->flow.graph, reading->position.number, &reading->instruction),
             offset =
                 slot == NOWHERE ? stack_offset(slicer, address, access->space) : (uint32_t)access->offset;
    if (offset == NOWHERE || offset % 4)
        return NULL;
    slot = (slot == NOWHERE ? FIRST_STACK_SLOT + offset / 4 : slot) + word;
    struct term *value = slice_value(reading->scene, reading->position, slot);
    if (value->kind == TERM_UNKNOWN && value->birth.slot == slot)
        return NULL;
    // A caller's spills are in another frame.
    if (slot >= FIRST_STACK_SLOT || reading->scene->frame == slicer->stop_frame)
        ARRAY_ADD(&slicer->stack_slots, slot);
    unsigned spare = 32 - 8 * MIN(access->size, 4);
    return term_with(&slicer->terms,
                     has_modifier(&reading->instruction, MODIFIER_SIGNED) ? TERM_SHIFT_SIGNED
                                                                          : TERM_SHIFT_RIGHT,
                     term_with(&slicer->terms, TERM_SHIFT_LEFT, value, spare), spare);
}

// Instructions

// NULL unless the instruction loads the slot.
static struct term *loaded(const struct reading *reading, uint32_t slot)
{
    const struct instruction *instruction = &reading->instruction;
    const struct memory_operand *access = instruction->accesses;
    struct terms *terms = reading->lifting.terms;
    unsigned word = slot - instruction->destinations->slot;
    if (instruction->operation != OPERATION_LOAD || word * 4 >= access->size ||
        word >= instruction->destinations->count)
        return NULL;
    bool is_constant = access->space == SPACE_CONSTANT;
    // One that was issued after a fault may have faulted too, and nothing is gained by its address.
    if (reading->scene->is_after && !is_constant && access->space != SPACE_LOCAL)
        return NULL;
    struct term *address = lift_address(&reading->lifting, access),
                *value = loaded_from_stack(reading, address, word);
    bool may_be_parameter = access->space == SPACE_GENERIC || access->space == SPACE_GLOBAL;
    struct term *offset =
        may_be_parameter ? window_offset(terms, reading->scene->flow.graph->code.sm, address) : NULL;
    unsigned bank = is_constant ? access->bank : 0;
    is_constant |= offset != NULL;
    address = offset ? offset : address;
    if (is_constant && address->kind == TERM_CONSTANT && access->size >= 4)
        return term_intern(
            terms,
            &(struct term){TERM_BANK, 32, .detail = ((uint64_t)bank << 32) + address->detail + 4ULL * word});
    if (!value) {
        struct term model =
            leaf_model(reading->scene, TERM_LOADED, LEAF_RESULT, reading->position.number, slot);
        model.operands[0] = address;
        model.load = (struct load){is_constant ? SPACE_CONSTANT : access->space,
                                   (uint8_t)bank,
                                   (uint8_t)access->size,
                                   (uint8_t)word,
                                   has_modifier(instruction, MODIFIER_SIGNED),
                                   access->is_read_only,
                                   is_constant};
        model.loop_depth = is_constant ? 0 : model.loop_depth;
        value = term_intern(terms, &model);
    }
    struct term *condition = lift_condition(&reading->lifting, access->condition);
    return term_is(condition, 1)
               ? value
               : term_select(terms, condition, value,
                             unknown(reading->scene, LEAF_RESULT, reading->position.number, slot));
}

bool slot_is_uniform(uint32_t slot)
{
    return slot < SLOT_COUNT &&
           (slot >= SLOTS_UNIFORM_PREDICATES || (slot >= SLOTS_UNIFORM_REGISTERS && slot < SLOTS_PREDICATES));
}

// What is not known of an instruction's result. One lane alone can settle a vote.
static struct term *unlifted(const struct reading *reading, uint32_t slot)
{
    const struct instruction *instruction = &reading->instruction;
    struct term *others = unknown(reading->scene, LEAF_RESULT, reading->position.number, slot);
    if (instruction->operation != OPERATION_VOTE || others->width > 1 ||
        has_modifier(instruction, MODIFIER_EQ))
        return others;
    return term_binary(reading->lifting.terms, has_modifier(instruction, MODIFIER_ALL) ? TERM_AND : TERM_OR,
                       lift_operand(&reading->lifting, instruction->sources), others);
}

// NULL when the instruction turns out to leave the slot alone.
static struct term *lift_writer(struct scene *scene, struct position position, uint32_t slot)
{
    struct slicer *slicer = scene->slicer;
    struct reading reading;
    reading_begin(&reading, scene, position);
    if (term_is(reading.guard, 0))
        return NULL;
    struct term *value = slot >= FIRST_STACK_SLOT ? stored(&reading, slot)
                         : slot >= FIRST_SPILL    ? spilled(&reading, slot)
                                                  : loaded(&reading, slot);
    if (!value && slot >= FIRST_STACK_SLOT)
        return NULL;
    value = value ? value : lift_result(&reading.lifting, slot);
    if (!value || value == &slicer->terms.nothing)
        value = unlifted(&reading, slot);
    if (scene->delivers && position.node == 0 && position.number == scene->since.number)
        reading.guard = term_binary(&slicer->terms, TERM_AND, reading.guard, scene->delivers);
    if (term_is(reading.guard, 1))
        return value;
    // Another lane may have written what the warp shares.
    struct term *before = slot_is_uniform(slot) && !slot_is_uniform(reading.instruction.guard.slot)
                              ? unknown(scene, LEAF_BEFORE, position.number, slot)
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
    memo->term = unknown(scene, LEAF_BRANCH, scene->flow.nodes[node].end - 1, 0);
    if (memo->term != &slicer->terms.nothing)
        ARRAY_ADD(&slicer->postponed, ((struct postponed){memo->term, scene, node}));
    return memo->term;
}

void slice_catch_up(struct slicer *slicer)
{
    for (size_t i = 0; i < slicer->postponed.count && slicer->terms.count < MOST_TERMS - 2 * SPARE_TERMS;
         i++) {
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
    // Further ways in close a loop.
    return to->source_count && to->sources[0] == to->dominator &&
           (to->source_count == 1 || to->sources[1] >= node) &&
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
    struct term *free = unknown(scene, LEAF_CHOICE, scene->flow.nodes[node].first, way),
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
                                first ? unknown(scene, LEAF_CHOICE, join->first, way)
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
    struct term model = leaf_model(scene, TERM_CARRIED, LEAF_BEFORE, join->first, slot);
    model.first = first;
    model.is_from_stack = first->is_from_stack;
    struct term *carried = memo->term = term_intern(&scene->slicer->terms, &model),
                *next = merge(scene, node, entries, join->source_count, slot);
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
    struct term model = leaf_model(scene, TERM_UNKNOWN, LEAF_BEFORE, scene->flow.nodes->first, slot);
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
    if (!writes_have(block_writes(scene->flow.graph, scene->flow.nodes[position.node].block),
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
           share = (MOST_TERMS - MIN(used + SPARE_TERMS, (size_t)MOST_TERMS)) / parts;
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
