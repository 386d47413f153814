#include "analysis/derive/derive.h"

#include "analysis/derive/cases.h"
#include "analysis/derive/course.h"
#include "analysis/derive/detours.h"
#include "analysis/derive/inputs.h"
#include "analysis/derive/reasons.h"
#include "analysis/derive/replay.h"
#include "analysis/derive/solver.h"
#include "analysis/derive/survivors.h"
#include "analysis/derive/window.h"
#include "sass/passage.h"

enum {
    MOST_FACTS = 24, // of each slice
    MOST_STRAYS = 3, // registers that may disagree, if they have nothing to do with what is asked for
    MOST_STACK_WORDS = 32,
    DEEPEST_CHOICE = 4,
    USUAL_TERMS = 4000,  // only the last resort has time for more
    FORMULA_TERMS = 200, // that no slice may take
};

// The part of the slicer's room that each may take.
enum { PARTS_WANTED = 2, PARTS_BINDING = 6, PARTS_FACTS = 12, PARTS_OTHERS = 40 };

// A term that the lane's state gives: a slot where it stands, or with SLOT_COUNT, something true.
struct binding {
    struct term *term;
    unsigned slot;
    bool is_operand; // of the instruction
};

struct derivation {
    struct program *program;
    enum assumption assumption;
    struct course course;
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

// A load that writes over its own address may have delivered nothing, if the lane has not used the result.
static bool may_keep_address(const struct reading *reading, const struct lane *lane)
{
    const struct instruction *load = &reading->instruction;
    if (!load->access_count)
        return false;
    struct slot_set written = instruction_writes(load), own = address_slots(load->accesses);
    return slots_first_common(&written, &own) != SLOT_COUNT &&
           passage_between(reading->scene->flow.graph, load->address, lane->row.pc, &written).outcome ==
               PASSAGE_WRITTEN_BY_FIRST;
}

struct derivation *derivation_begin(struct program *program, const struct lane *lane, const struct place *at,
                                    enum assumption assumption)
{
    struct derivation *derivation = at->function ? heap_alloc(1, sizeof *derivation) : NULL;
    if (!derivation)
        return NULL;
    derivation->program = program;
    derivation->assumption = assumption;
    derivation->slicer.most_terms = assumption == ASSUME_DIRECT ? MOST_TERMS : USUAL_TERMS;
    derivation->slicer.steps = STEPS_PER_TERM * derivation->slicer.most_terms;
    terms_init(&derivation->slicer.terms, window_word(at->binary->image->sm));
    derivation->slicer.terms.room = derivation->slicer.most_terms - FORMULA_TERMS;
    slice_allow(&derivation->slicer, PARTS_FACTS);
    derivation->solver = (struct solver){&derivation->slicer.terms, survivors_read, survivors_presume,
                                         survivors_locate, &derivation->survivors};
    survivors_init(&derivation->survivors, program, lane, at->binary->image);
    derivation->slicer.launch = &derivation->solver;
    struct course *course = &derivation->course;
    course->stack = stack_view_of(program, lane);
    if (!course_open(course, &derivation->slicer, at, assumption)) {
        derivation_end(derivation);
        return NULL;
    }
    derivation->survivors.is_in_later_round =
        course->after.scene && course->after.end.number < course->before.end.number;
    reading_begin(&derivation->reading, course->before.scene, course->before.end);
    if (course->after.scene && assumption == ASSUME_DIRECT && may_keep_address(&derivation->reading, lane))
        course->after.scene->delivers =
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
    free(derivation->slicer.carried.items);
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
    const struct course *course = &derivation->course;
    struct scene *scene = course->after.scene ? course->after.scene : course->before.scene;
    struct position next = {course->after.scene ? 0 : course->before.end.node, course->before.end.number + 1};
    slice_allow(&derivation->slicer, PARTS_WANTED);
    struct term *low = slice_value(scene, next, slot);
    return wanted(derivation, count < 2 ? low
                                        : term_binary(&derivation->slicer.terms, TERM_PAIR, low,
                                                      slice_value(scene, next, slot + 1)));
}

// The last node that is on every way both to the instruction and to the stop.
static uint32_t last_shared_node(const struct course *course)
{
    const struct flow *flow = &course->before.scene->flow;
    uint32_t node = course->before.end.node,
             stop = course->after.scene ? flow_node_at(flow, course->after.end.number) : NOWHERE;
    while (node && (stop == NOWHERE || !flow_dominates(flow, node, stop)))
        node = flow->nodes[node].dominator;
    return node;
}

struct term *derivation_passage(struct derivation *derivation)
{
    struct terms *terms = &derivation->slicer.terms;
    const struct course *course = &derivation->course;
    struct scene *scene = course->before.scene;
    uint32_t node = course->before.end.node, shared = last_shared_node(course);
    // Lanes that have left a loop may have gone round it unequally often. So may those that stand before the
    // instruction, if an outer loop can have brought them there.
    uint32_t number = course->before.end.number, stop = course->after.end.number;
    unsigned loops = scene_loop_depth(scene, number),
             left = course->after.scene &&
                            (scene_loop_depth(scene, stop) < loops || (loops > 1 && stop < number))
                        ? loops
                        : 0;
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

bool derivation_may_have_rejoined(struct derivation *derivation)
{
    slice_allow(&derivation->slicer, PARTS_OTHERS);
    return course_may_have_rejoined(&derivation->course);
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

static void bind_fact(struct derivation *derivation, struct term *term)
{
    if (!term_is(term, 1))
        ARRAY_ADD(&derivation->bindings, ((struct binding){term, SLOT_COUNT}));
}

static struct term *value_at_stop(const struct derivation *derivation, uint32_t slot)
{
    return slice_value(derivation->course.last.scene, derivation->course.last.end, slot);
}

static bool is_chosen_by_lane(const struct term *term, unsigned depth)
{
    return term->kind == TERM_SELECT && depth &&
           (term->operands[0]->is_per_lane || is_chosen_by_lane(term->operands[1], depth - 1) ||
            is_chosen_by_lane(term->operands[2], depth - 1));
}

// Where the warp has split, other lanes may have written what it shares. Such a register says nothing of this
// lane's way, and is read only if the instruction itself reads it.
static void bind_slot(struct derivation *derivation, unsigned slot, bool is_operand)
{
    struct term *term = value_at_stop(derivation, slot);
    bool is_contested = slot_is_uniform(slot) && is_chosen_by_lane(term, DEEPEST_CHOICE);
    term->is_contested |= is_contested && is_operand;
    if (slot < SLOTS_UNIFORM_REGISTERS && !derivation->course.frame)
        term->kept_in = (uint16_t)(slot + 1);
    if (!is_contested || is_operand)
        ARRAY_ADD(&derivation->bindings, ((struct binding){term, slot, is_operand}));
}

static void bind_facts(struct derivation *derivation, struct scene *scene, uint32_t node)
{
    slice_allow(&derivation->slicer, PARTS_FACTS);
    for (unsigned i = 0; i < MOST_FACTS && node; i++, node = scene->flow.nodes[node].dominator)
        bind_fact(derivation, slice_arrival(scene, node));
}

// The words of the stack that the slice went through are like registers, where the core has them.
static void bind_stack(struct derivation *derivation)
{
    struct slicer *slicer = &derivation->slicer;
    struct terms *terms = &slicer->terms;
    for (size_t i = 0; i < MIN(slicer->stack_slots.count, (size_t)MOST_STACK_WORDS); i++) {
        uint32_t slot = slicer->stack_slots.items[i];
        bool is_spill = slot < FIRST_STACK_SLOT;
        struct term *start = is_spill ? value_at_stop(derivation, STACK_POINTER) : slicer->stack_root;
        uint64_t offset =
            is_spill ? (slot - FIRST_SPILL) * 4ULL : (slot - FIRST_STACK_SLOT) * 4ULL - STACK_REACH;
        struct term model = {TERM_LOADED,
                             32,
                             {term_with(terms, TERM_ADD, start, offset)},
                             .load = {SPACE_LOCAL, .size = 4, .is_exact = true}},
                    *word = term_intern(terms, &model);
        bind_fact(derivation, term_binary(terms, TERM_EQUAL, value_at_stop(derivation, slot), word));
    }
}

static bool survives(const struct derivation *derivation, unsigned slot)
{
    const struct survivors *survivors = &derivation->survivors;
    struct graph *graph = derivation->course.last.scene->flow.graph;
    uint32_t stop = derivation->course.last.end.number, frame = derivation->course.frame;
    // Without rules, nothing says how far the callees have moved the stack pointer.
    if (frame && (last_writer(graph, stop, stop + 1, slot) != NOWHERE ||
                  (slot == STACK_POINTER && survivors->machine != survivors->machines + frame)))
        return false;
    // Nothing says where a callee that we cannot see has saved the uniform registers.
    if (frame && slot >= SLOTS_UNIFORM_REGISTERS && graph->effects[stop].callee == NOWHERE)
        return false;
    return (slot < SLOTS_PREDICATES ? slot % 256 != ZERO_REGISTER : slot % 8 != TRUE_PREDICATE) &&
           machine_slot(survivors->machine, slot).state == KNOWN;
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
    const struct course *course = &derivation->course;
    const struct instruction *instruction = &derivation->reading.instruction;
    struct slot_set first = {0};
    for (unsigned i = 0; i < instruction->access_count; i++) {
        struct slot_set more = address_slots(&instruction->accesses[i]);
        slots_add_all(&first, &more);
    }
    mark_sources(&derivation->slicer.terms);
    slice_allow(&derivation->slicer, PARTS_FACTS);
    rounds_prepare(&derivation->rounds, course->before.scene, derivation->reading.position);
    // A limit may end this early, so the instruction's own registers go first.
    for (unsigned pass = 0; course->last.scene && pass < 2; pass++)
        for (unsigned slot = SLOT_COUNT; slot-- > 0;)
            if (slots_have(&first, slot) == !pass && survives(derivation, slot)) {
                slice_allow(&derivation->slicer, pass ? PARTS_OTHERS : PARTS_BINDING);
                bind_slot(derivation, slot, !pass);
            }
    bind_facts(derivation, course->before.scene, derivation->reading.position.node);
    if (course->after.scene != course->last.scene)
        bind_facts(derivation, course->after.scene, course->after.end.node);
    if (course->last.scene)
        bind_facts(derivation, course->last.scene, course->last.end.node);
    if (course->last.scene && !course->frame &&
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

static bool must_agree(const struct binding *binding)
{
    const struct term *term = binding->term;
    bool is_spare_copy = term->kind == TERM_CONSTANT ||
                         (term->kind == TERM_BANK && slot_is_uniform(binding->slot) && !binding->is_operand);
    return binding->slot == SLOT_COUNT || (term->is_related && !term->is_contested && !is_spare_copy);
}

// A register that is no longer used may have been written by lanes that went another way, or not yet by a
// slow instruction.
static bool try_bindings(struct derivation *derivation)
{
    unsigned strays = 0, most_strays = derivation->assumption == ASSUME_DIRECT ? 0 : MOST_STRAYS;
    for (unsigned pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < derivation->bindings.count; i++) {
            const struct binding *binding = &derivation->bindings.items[i];
            bool is_uniform = slot_is_uniform(binding->slot), matters = must_agree(binding);
            if (matters == !pass && !try_binding(derivation, binding) &&
                (matters || (!is_uniform && ++strays > most_strays)))
                return false;
        }
    return true;
}

// Each step is made only while the address is unknown. The last resort is a load that has delivered nothing.
static void pursue_address(struct derivation *derivation)
{
    struct solver *solver = &derivation->solver;
    struct scene *after = derivation->course.after.scene;
    struct term *address = derivation->address, *delivers = after ? after->delivers : NULL;
    do {
        if (after && !term_is_known(address))
            detours_rule_out(&derivation->detours, solver, after, address);
        cases_split(&derivation->cases, solver, address);
        replay_rounds(&derivation->replay, solver, &derivation->rounds, address);
    } while (delivers && !term_is_known(address) && !term_is_known(delivers) &&
             solver_try(solver, delivers, (struct bits){0, 1}) && term_is_known(delivers));
}

bool derivation_solve(struct derivation *derivation, const struct lane *lane)
{
    struct solver *solver = &derivation->solver;
    survivors_open(&derivation->survivors, lane, &derivation->course.stack, derivation->course.frame);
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

bool derivation_suppose_address(struct derivation *derivation, uint64_t address, unsigned unit)
{
    struct solver *solver = &derivation->solver;
    if (term_is_known(derivation->address))
        return !((derivation->address->known.value ^ address) & -(uint64_t)unit);
    if (!solver_try(solver, derivation->address, (struct bits){address, -(uint64_t)unit}))
        return false;
    solver_guess(solver, false);
    solver_guess(solver, true);
    return true;
}

bool derivation_bank_offset(struct derivation *derivation, uint32_t *offset)
{
    struct term *term =
        window_offset(&derivation->slicer.terms, derivation->survivors.image->sm, derivation->address);
    if (!term)
        return false;
    struct number number = term->kind == TERM_CONSTANT
                               ? (struct number){(int64_t)term->detail, EVIDENCE_STATE}
                               : derivation_number(derivation, term, false);
    *offset = (uint32_t)number.value;
    return number.evidence == EVIDENCE_STATE &&
           (term->kind == TERM_CONSTANT || derivation_is_steady(derivation, term));
}

bool derivation_assumes_no_delivery(const struct derivation *derivation)
{
    const struct term *delivers =
        derivation->course.after.scene ? derivation->course.after.scene->delivers : NULL;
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
    unsigned depth = 0,
             most = scene_loop_depth(derivation->course.before.scene, derivation->reading.position.number);
    while (depth < most &&
           rounds_are_first(derivation->course.before.scene, derivation->reading.position, depth + 1))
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
        exposition->scene = derivation->course.before.scene;
        exposition->position = derivation->reading.position;
        exposition->arguments = kernel_arguments(derivation->program, exposition->lane.warp->block->grid);
        exposition->algebra.terms = &derivation->slicer.terms;
        exposition->algebra.doubts_memory = term_is_known(term) && !term->is_from_memory;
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
               ? reason_for(&derivation->solver, derivation->course.before.scene,
                            derivation->reading.position.node, derivation->reading.guard, is_sure)
               : NULL;
}

bool derivation_is_steady(struct derivation *derivation, struct term *term)
{
    const struct course *course = &derivation->course;
    return derivation->is_solved &&
           rounds_are_first(course->before.scene, derivation->reading.position, term->loop_depth) &&
           !course->may_be_later_call;
}
