#include "analysis/derive/derive.h"

#include "analysis/derive/cases.h"
#include "analysis/derive/detours.h"
#include "analysis/derive/inputs.h"
#include "analysis/derive/reasons.h"
#include "analysis/derive/solver.h"
#include "analysis/derive/survivors.h"

enum {
    MOST_CALLERS = 6,
    MOST_FACTS = 24, // of each slice
    MOST_STRAYS = 3, // registers that may disagree, if they have nothing to do with what is asked for
    MOST_STACK_WORDS = 32,
    FORMULA_TERMS = 200,  // that no slice may take
    LONGEST_RUN_ON = 256, // instructions; the most that has been seen is 197
};

// The part of the slicer's room that each may take.
enum { PARTS_WANTED = 2, PARTS_BINDING = 6, PARTS_FACTS = 12, PARTS_OTHERS = 20 };

// A term that the lane's state gives: a slot where it stands, or with SLOT_COUNT, something true.
struct binding {
    struct term *term;
    unsigned slot;
};

struct derivation {
    struct program *program;
    enum assumption assumption;
    struct stack_view stack;
    unsigned frame;               // that holds the instruction; the stack's count if none does
    struct scene *before, *after; // `after` is NULL when no way leads to where the lane stands
    struct position stop;
    struct reading reading;
    struct term *way,
        *passage; // the branches that lead to it and not to the stop; and whether they are proven
    bool is_bound, is_solved, hides_unsteady;
    ARRAY(struct binding) bindings;
    struct term *address; // that is asked for, or NULL
    struct rounds rounds;
    struct replay replay;
    struct detours detours;
    struct cases cases;
    struct survivors survivors;
    struct solver solver;
    struct exposition *exposition;
    struct slicer slicer;
};

// From the start of its function up to an instruction, whose position it gives.
static struct scene *scene_up_to(struct derivation *derivation, const struct place *place, uint64_t pc,
                                 struct position *position)
{
    struct graph *graph = place->function ? binary_graph(place->binary, place->function) : NULL;
    uint32_t number = graph ? graph_number(graph, pc) : NOWHERE;
    if (number == NOWHERE || graph->has_unknown_jumps)
        return NULL;
    const struct basic_block *block = graph_block(graph, number), *entry = block;
    while (!entry->is_entry && entry->first != graph_number(graph, place->function->address))
        entry--;
    struct scene *scene = scene_open(&derivation->slicer, place, graph,
                                     &(struct flow_plan){entry->first, true, {NOWHERE, NOWHERE}});
    return scene && (*position = scene_position(scene, number)).node != NOWHERE ? scene : NULL;
}

static bool is_call(const struct scene *scene, uint32_t number)
{
    struct instruction instruction;
    graph_decode(scene->flow.graph, number, &instruction);
    return instruction.family == FAMILY_CALL;
}

static void open_callers(struct derivation *derivation)
{
    struct scene *scene = derivation->before;
    for (unsigned i = derivation->frame + 1;
         derivation->after && i < derivation->stack.count && i <= derivation->frame + MOST_CALLERS; i++) {
        const struct place *place = derivation->stack.places[i];
        struct scene *caller = scene_up_to(derivation, place, place->pc - INSTRUCTION_SIZE, &scene->since);
        if (!caller || !is_call(caller, scene->since.number))
            break;
        scene = scene->earlier = caller;
    }
    struct slicer *slicer = &derivation->slicer;
    uint64_t given = scene->flow.graph->code.sm >= 100 ? 0x37c : 0x28;
    slicer->stack_root =
        scene->place->function->is_kernel
            ? term_intern(&slicer->terms, &(struct term){TERM_BANK, 32, .detail = given})
            : slice_value(scene, (struct position){0, scene->flow.nodes->first}, STACK_POINTER);
    slicer->stack_root->is_from_stack = true;
}

// The lane may stand in a function that this one called.
static void open_after(struct derivation *derivation, struct position at)
{
    struct scene *before = derivation->before;
    struct graph *graph = before->flow.graph;
    const struct stack_view *stack = &derivation->stack;
    while (derivation->frame < stack->count &&
           stack->places[derivation->frame]->function != before->place->function)
        derivation->frame++;
    uint32_t stop = derivation->frame == stack->count
                        ? NOWHERE
                        : graph_number(graph, stack->places[derivation->frame]->pc -
                                                  (derivation->frame ? INSTRUCTION_SIZE : 0));
    if (stop == NOWHERE || (derivation->frame && !is_call(before, stop)))
        return;
    const struct basic_block *blocks = graph->blocks.items;
    bool is_direct = derivation->assumption == ASSUME_DIRECT;
    struct flow_plan plan = {at.number,
                             false,
                             {(uint32_t)(graph_block(graph, at.number) - blocks),
                              is_direct ? (uint32_t)(graph_block(graph, stop) - blocks) : NOWHERE}};
    struct scene *after = scene_open(&derivation->slicer, before->place, graph, &plan);
    if (!after || (derivation->stop = scene_position(after, stop)).node == NOWHERE)
        return;
    if (is_direct && (!(plan.admits = flow_short_ways(&after->flow, derivation->stop.node, LONGEST_RUN_ON)) ||
                      !(after = scene_open(&derivation->slicer, before->place, graph, &plan)) ||
                      (derivation->stop = scene_position(after, stop)).node == NOWHERE))
        return;
    after->earlier = before;
    after->since = at;
    after->is_after = true;
    derivation->after = after;
}

static bool overwrites_address(const struct instruction *instruction)
{
    if (!instruction->access_count)
        return false;
    struct slot_set written = instruction_writes(instruction), own = address_slots(instruction->accesses);
    return slots_first_common(&written, &own) != SLOT_COUNT;
}

struct derivation *derivation_begin(struct program *program, const struct lane *lane, const struct place *at,
                                    enum assumption assumption)
{
    struct derivation *derivation = heap_alloc(1, sizeof *derivation);
    if (!derivation)
        return NULL;
    derivation->program = program;
    derivation->assumption = assumption;
    derivation->slicer.steps = MOST_STEPS;
    terms_init(&derivation->slicer.terms);
    derivation->slicer.terms.room = MOST_TERMS - FORMULA_TERMS;
    slice_allow(&derivation->slicer, PARTS_FACTS);
    derivation->solver = (struct solver){&derivation->slicer.terms, survivors_read, &derivation->survivors};
    struct position position;
    struct scene *before = derivation->before = scene_up_to(derivation, at, at->pc, &position);
    if (!before) {
        derivation_end(derivation);
        return NULL;
    }
    before->loop = graph_block(before->flow.graph, position.number)->loop;
    survivors_init(&derivation->survivors, program, lane, at->binary->image);
    derivation->slicer.launch = &derivation->solver;
    derivation->stack = stack_view_of(program, lane);
    open_after(derivation, position);
    open_callers(derivation);
    reading_begin(&derivation->reading, before, position);
    if (derivation->after && assumption == ASSUME_DIRECT &&
        overwrites_address(&derivation->reading.instruction))
        derivation->after->delivers =
            term_intern(&derivation->slicer.terms, &(struct term){TERM_UNKNOWN, 1, .detail = 1});
    return derivation;
}

static void forget_formulas(struct derivation *derivation)
{
    if (derivation->exposition)
        arena_free(&derivation->exposition->algebra.ring.arena);
    free(derivation->exposition);
    derivation->exposition = NULL;
}

void derivation_end(struct derivation *derivation)
{
    if (!derivation)
        return;
    forget_formulas(derivation);
    arena_free(&derivation->slicer.terms.arena);
    free(derivation->slicer.stack_slots.items);
    free(derivation->slicer.postponed.items);
    free(derivation->solver.changes.items);
    free(derivation->solver.kept_leaves.items);
    free(derivation->bindings.items);
    free(derivation);
}

// Naming values

static struct term *wanted(struct derivation *derivation, struct term *term)
{
    term = term ? term : &derivation->slicer.terms.nothing;
    term->is_related = true;
    return term;
}

struct term *derivation_address(struct derivation *derivation, const struct memory_operand *operand)
{
    slice_allow(&derivation->slicer, PARTS_WANTED);
    return derivation->address = wanted(derivation, lift_address(&derivation->reading.lifting, operand));
}

struct term *derivation_operand(struct derivation *derivation, const struct operand *operand)
{
    slice_allow(&derivation->slicer, PARTS_WANTED);
    return wanted(derivation, lift_operand(&derivation->reading.lifting, operand));
}

struct term *derivation_condition(struct derivation *derivation, struct condition condition)
{
    const struct reading *reading = &derivation->reading;
    slice_allow(&derivation->slicer, PARTS_BINDING);
    struct term *term = condition_is_constant(condition)
                            ? term_constant(reading->lifting.terms, 1, 1)
                            : slice_value(reading->scene, reading->position, condition.slot);
    return wanted(derivation, condition.negated ? term_not(reading->lifting.terms, term) : term);
}

struct term *derivation_result(struct derivation *derivation, unsigned slot, unsigned count)
{
    struct scene *scene = derivation->after ? derivation->after : derivation->before;
    struct position next = {derivation->after ? 0 : derivation->reading.position.node,
                            derivation->reading.position.number + 1};
    slice_allow(&derivation->slicer, PARTS_WANTED);
    struct term *low = slice_value(scene, next, slot);
    return wanted(derivation, count < 2 ? low
                                        : term_binary(&derivation->slicer.terms, TERM_PAIR, low,
                                                      slice_value(scene, next, slot + 1)));
}

// The last node that is on every way both to the instruction and to the stop.
static uint32_t last_shared_node(const struct derivation *derivation)
{
    const struct flow *flow = &derivation->before->flow;
    uint32_t node = derivation->reading.position.node,
             stop = derivation->after ? flow_node_at(flow, derivation->stop.number) : NOWHERE;
    while (node && (stop == NOWHERE || !flow_dominates(flow, node, stop)))
        node = flow->nodes[node].dominator;
    return node;
}

struct term *derivation_passage(struct derivation *derivation)
{
    struct terms *terms = &derivation->slicer.terms;
    struct scene *scene = derivation->before;
    uint32_t node = derivation->reading.position.node, shared = last_shared_node(derivation);
    // Lanes that have left a loop may have gone round it unequally often.
    unsigned loops = scene_loop_depth(scene, derivation->reading.position.number),
             left = derivation->after && scene_loop_depth(scene, derivation->stop.number) < loops ? loops : 0;
    derivation->way = term_constant(terms, 1, 1);
    if (node == shared && !left)
        return derivation->way;
    slice_allow(&derivation->slicer, PARTS_FACTS);
    for (unsigned i = 0; node != shared; i++, node = scene->flow.nodes[node].dominator)
        derivation->way = i < MOST_FACTS && slice_is_decided(scene, node)
                              ? term_binary(terms, TERM_AND, derivation->way, slice_arrival(scene, node))
                              : &terms->nothing;
    return derivation->passage = term_intern(
               terms, &(struct term){TERM_UNKNOWN, 1, .loop_depth = MAX(left, derivation->way->loop_depth)});
}

bool derivation_comparison(struct derivation *derivation, struct term *predicate,
                           struct comparison_terms *comparison)
{
    bool is_negated = term_is_negation(predicate);
    predicate = is_negated ? predicate->operands[0] : predicate;
    if (predicate->kind < TERM_EQUAL || predicate->kind > TERM_LESS_SIGNED)
        return false;
    // A constant reads best on the right.
    bool is_swapped = predicate->operands[0]->kind == TERM_CONSTANT;
    static const enum modifier relations[2][2] = {{MODIFIER_LT, MODIFIER_GE}, {MODIFIER_GT, MODIFIER_LE}};
    *comparison = (struct comparison_terms){wanted(derivation, predicate->operands[is_swapped]),
                                            wanted(derivation, predicate->operands[!is_swapped]),
                                            predicate->kind != TERM_EQUAL ? relations[is_swapped][is_negated]
                                            : is_negated                  ? MODIFIER_NE
                                                                          : MODIFIER_EQ,
                                            predicate->kind != TERM_LESS};
    return true;
}

// Solving

static void bind(struct derivation *derivation, struct term *term, unsigned slot)
{
    // Where the warp has split, what it shares says nothing of the way that this lane took.
    if (slot == SLOT_COUNT ? !term_is(term, 1) : !slot_is_uniform(slot) || term->kind != TERM_SELECT)
        ARRAY_ADD(&derivation->bindings, ((struct binding){term, slot}));
}

static void bind_facts(struct derivation *derivation, struct scene *scene, uint32_t node)
{
    slice_allow(&derivation->slicer, PARTS_FACTS);
    for (unsigned i = 0; i < MOST_FACTS && node; i++, node = scene->flow.nodes[node].dominator)
        bind(derivation, slice_arrival(scene, node), SLOT_COUNT);
}

// The words of the stack that the slice went through are like registers, where the core has them.
static void bind_stack(struct derivation *derivation)
{
    struct slicer *slicer = &derivation->slicer;
    for (size_t i = 0; i < MIN(slicer->stack_slots.count, (size_t)MOST_STACK_WORDS); i++) {
        uint32_t slot = slicer->stack_slots.items[i];
        struct term *address = term_with(&slicer->terms, TERM_ADD, slicer->stack_root,
                                         (slot - FIRST_STACK_SLOT) * 4ULL - STACK_REACH),
                    *word = term_intern(
                        &slicer->terms,
                        &(struct term){
                            TERM_LOADED, 32, {address}, .load = {SPACE_LOCAL, .size = 4, .is_exact = true}});
        bind(derivation,
             term_binary(&slicer->terms, TERM_EQUAL, slice_value(derivation->after, derivation->stop, slot),
                         word),
             SLOT_COUNT);
    }
}

static bool survives(struct derivation *derivation, unsigned slot)
{
    uint32_t stop = derivation->stop.number;
    // Without rules, nothing says how far the callees have moved the stack pointer.
    if (derivation->frame &&
        (last_writer(derivation->after->flow.graph, stop, stop + 1, slot) != NOWHERE ||
         (slot == STACK_POINTER &&
          derivation->survivors.machine != derivation->survivors.machines + derivation->frame)))
        return false;
    // Nothing says where a callee that we cannot see has saved the uniform registers.
    if (derivation->frame && slot >= SLOTS_UNIFORM_REGISTERS &&
        derivation->after->flow.graph->effects[stop].callee == NOWHERE)
        return false;
    return (slot < SLOTS_PREDICATES ? slot % 256 != ZERO_REGISTER : slot % 8 != TRUE_PREDICATE) &&
           machine_slot(derivation->survivors.machine, slot).state == KNOWN;
}

static void mark_sources(struct terms *terms)
{
    for (size_t i = terms->count; i-- > 0;)
        for (unsigned j = 0; terms->all[i]->is_related && j < MOST_OPERANDS && terms->all[i]->operands[j];
             j++)
            terms->all[i]->operands[j]->is_related = true;
}

// Related are the terms that the wanted ones are made of, and those that are made of these. What the launch
// gives does not count, since nearly everything is made of that.
static void mark_related(struct terms *terms)
{
    mark_sources(terms);
    for (size_t i = 0; i < terms->count; i++)
        for (unsigned j = 0; j < MOST_OPERANDS && terms->all[i]->operands[j]; j++)
            terms->all[i]->is_related |=
                terms->all[i]->operands[j]->is_related && terms->all[i]->operands[j]->kind > TERM_SPECIAL;
    mark_sources(terms);
}

static void bind_all(struct derivation *derivation)
{
    derivation->is_bound = true;
    uint64_t start;
    const struct instruction *instruction = &derivation->reading.instruction;
    struct slot_set first = {0};
    for (unsigned i = 0; i < instruction->access_count; i++) {
        struct slot_set more = address_slots(&instruction->accesses[i]);
        slots_add_all(&first, &more);
    }
    mark_sources(&derivation->slicer.terms);
    slice_allow(&derivation->slicer, PARTS_FACTS);
    rounds_prepare(&derivation->rounds, derivation->before, derivation->reading.position);
    // A limit may end this early, so the instruction's own registers go first.
    for (unsigned pass = 0; derivation->after && pass < 2; pass++)
        for (unsigned slot = SLOT_COUNT; slot-- > 0;)
            if (slots_have(&first, slot) == !pass && survives(derivation, slot)) {
                slice_allow(&derivation->slicer, pass ? PARTS_OTHERS : PARTS_BINDING);
                bind(derivation, slice_value(derivation->after, derivation->stop, slot), slot);
            }
    bind_facts(derivation, derivation->before, derivation->reading.position.node);
    if (derivation->after)
        bind_facts(derivation, derivation->after, derivation->stop.node);
    if (derivation->after && !derivation->frame &&
        lane_local_memory(derivation->program->core, &derivation->survivors.lane, &start).size)
        bind_stack(derivation);
    slice_catch_up(&derivation->slicer);
    slice_allow(&derivation->slicer, 1);
    mark_related(&derivation->slicer.terms);
    rounds_gather(&derivation->rounds);
    solver_keep(&derivation->solver);
    derivation->slicer.terms.room = MOST_TERMS;
    derivation->slicer.launch = NULL;
}

static bool try_binding(struct derivation *derivation, const struct binding *binding)
{
    struct word word = binding->slot == SLOT_COUNT
                           ? (struct word){1, KNOWN}
                           : machine_slot(derivation->survivors.machine, binding->slot);
    return word.state != KNOWN ||
           solver_try(&derivation->solver, binding->term,
                      (struct bits){binding->term->width == 1 ? word.value != 0 : word.value, UINT32_MAX});
}

// A register that is no longer used may have been written by lanes that went another way, or not yet by a
// slow instruction.
static bool try_bindings(struct derivation *derivation)
{
    unsigned strays = 0, most_strays = derivation->assumption == ASSUME_DIRECT ? 0 : MOST_STRAYS;
    for (unsigned pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < derivation->bindings.count; i++) {
            const struct binding *binding = &derivation->bindings.items[i];
            bool is_uniform = slot_is_uniform(binding->slot),
                 matters = binding->slot == SLOT_COUNT ||
                           (binding->term->is_related && binding->term->kind != TERM_CONSTANT);
            if (matters == !pass && !try_binding(derivation, binding) &&
                (matters || (!is_uniform && ++strays > most_strays)))
                return false;
        }
    return true;
}

// Each step takes more for granted, so it is made only while the address is unknown.
static void pursue_address(struct derivation *derivation)
{
    struct solver *solver = &derivation->solver;
    struct scene *after = derivation->assumption == ASSUME_DIRECT ? derivation->after : NULL;
    do {
        cases_split(&derivation->cases, solver, derivation->address);
        replay_rounds(&derivation->replay, solver, &derivation->rounds, derivation->address);
        if (after)
            detours_rule_out(&derivation->detours, &derivation->replay, solver, after, derivation->address);
    } while (after && after->delivers && !term_is_known(derivation->address) &&
             !term_is_known(after->delivers) && solver_try(solver, after->delivers, (struct bits){0, 1}) &&
             term_is_known(after->delivers));
}

bool derivation_solve(struct derivation *derivation, const struct lane *lane)
{
    struct solver *solver = &derivation->solver;
    survivors_open(&derivation->survivors, lane, &derivation->stack,
                   derivation->after ? derivation->frame : 0);
    if (!derivation->is_bound)
        bind_all(derivation);
    derivation->survivors.is_any_lane = false;
    forget_formulas(derivation);
    solver_reset(solver);
    solver_settle(solver);
    rounds_try(&derivation->rounds, solver);
    // The registers are read as if the lane had come this way, so only the launch can prove that it has.
    if (derivation->passage && term_is_known(derivation->way))
        solver_try(solver, derivation->passage, derivation->way->known);
    if (!(derivation->is_solved = try_bindings(derivation)))
        return false;
    solver_guess(solver, false);
    if (derivation->address)
        pursue_address(derivation);
    solver_guess(solver, true);
    return true;
}

bool derivation_assumes_no_delivery(const struct derivation *derivation)
{
    const struct term *delivers = derivation->after ? derivation->after->delivers : NULL;
    return delivers && term_is_known(delivers) && !delivers->known.value;
}

struct number derivation_number(struct derivation *derivation, const struct term *term, bool is_signed)
{
    if (!derivation->is_solved)
        return (struct number){0, EVIDENCE_NONE};
    solver_settle(&derivation->solver);
    return number_of(term->known, term->width, is_signed && term->width > 1, term->is_from_memory);
}

// How many of the loops around the instruction are in their first round, from the outermost.
static unsigned steady_depth(const struct derivation *derivation)
{
    unsigned depth = 0, most = scene_loop_depth(derivation->before, derivation->reading.position.number);
    while (depth < most && rounds_are_first(derivation->before, derivation->reading.position, depth + 1))
        depth++;
    return depth;
}

const struct formula *derivation_formula(struct derivation *derivation, struct term *term, bool is_signed)
{
    if (!derivation->is_solved || term->width == 1)
        return NULL;
    solver_settle(&derivation->solver);
    struct exposition *exposition = derivation->exposition;
    if (!exposition) {
        if (!(exposition = derivation->exposition = heap_alloc(1, sizeof *exposition)))
            return NULL;
        exposition->program = derivation->program;
        exposition->lane = derivation->survivors.lane;
        exposition->scene = derivation->before;
        exposition->position = derivation->reading.position;
        exposition->arguments = kernel_arguments(derivation->program, exposition->lane.warp->block->grid);
        exposition->algebra.terms = &derivation->slicer.terms;
        exposition->steady_depth = derivation->hides_unsteady ? steady_depth(derivation) : UINT32_MAX;
    }
    return formula_of(exposition, term, is_signed);
}

void derivation_hide_unsteady(struct derivation *derivation)
{
    derivation->hides_unsteady = true;
}

struct term *derivation_reason(struct derivation *derivation, bool *is_sure)
{
    solver_settle(&derivation->solver);
    return derivation->is_solved
               ? reason_for(&derivation->solver, derivation->before, derivation->reading.position.node,
                            derivation->reading.guard, is_sure)
               : NULL;
}

bool derivation_is_steady(struct derivation *derivation, struct term *term)
{
    return derivation->is_solved &&
           rounds_are_first(derivation->before, derivation->reading.position, term->loop_depth) &&
           !(derivation->after && may_be_called_again(derivation->after, derivation->stop));
}
