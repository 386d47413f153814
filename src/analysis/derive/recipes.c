#include "analysis/derive/recipes.h"

#include "analysis/derive/scene.h"

enum { MOST_RESULTS = 8, TERMS_OF_ONE = 400 };

bool recipes_open(struct recipes *recipes, const struct flow *flow, struct survivors *survivors)
{
    recipes->flow = flow;
    recipes->survivors = survivors;
    terms_init(&recipes->terms, 0);
    recipes->by_number = ARENA_NEW(&recipes->terms.arena, struct recipe *, flow->graph->instruction_count);
    return recipes->by_number;
}

void recipes_close(struct recipes *recipes)
{
    arena_free(&recipes->terms.arena);
}

// Preparing

// In a recipe, an unknown term stands for what a cell holds.
static struct term *read_cell(const struct lifting *lifting, unsigned slot)
{
    return slot < CELL_COUNT
               ? term_intern(lifting->terms, &(struct term){TERM_UNKNOWN, slot_width(slot), .detail = slot})
               : NULL;
}

static struct term *loaded_word(const struct lifting *lifting, uint32_t spill, unsigned word)
{
    const struct memory_operand *access = lifting->instruction->accesses;
    unsigned size = MIN(access->size, 4);
    if (4 * word >= access->size ||
        (size < 4 && (spill != NOWHERE || has_modifier(lifting->instruction, MODIFIER_SIGNED))))
        return NULL;
    if (spill != NOWHERE)
        return read_cell(lifting, spill + word);
    if (access->space != SPACE_CONSTANT)
        return NULL;
    struct term *loaded = term_intern(
        lifting->terms,
        &(struct term){
            TERM_LOADED, 32, {lift_address(lifting, access)}, ((uint64_t)access->bank << 32) + 4ULL * word});
    return term_with(lifting->terms, TERM_AND, loaded, width_mask(8 * size));
}

static bool is_conversion(enum sass_operation operation)
{
    return operation >= OPERATION_TO_FLOAT && operation <= OPERATION_TO_INTEGER;
}

static struct term *result_of(const struct lifting *lifting, uint32_t spill, unsigned slot)
{
    const struct instruction *instruction = lifting->instruction;
    const struct operand *source = instruction->sources;
    if (instruction->operation == OPERATION_LOAD)
        return loaded_word(lifting, spill, slot - instruction->destinations->slot);
    if (is_conversion(instruction->operation))
        return has_modifier(instruction, MODIFIER_64) || source->negated || source->absolute
                   ? NULL
                   : lift_operand(lifting, source);
    return instruction->operation >= OPERATION_COMPARE_FLOATS ? NULL : lift_result(lifting, slot);
}

static void list_spilled(const struct lifting *lifting, uint32_t spill, struct recipe *recipe)
{
    const struct instruction *store = lifting->instruction;
    for (unsigned word = 0; 4 * word < store->accesses->size && spill + word < CELL_COUNT; word++)
        recipe->results[recipe->result_count++] = (struct slot_result){
            spill + word, store->accesses->size < 4 || store->operation != OPERATION_STORE
                              ? NULL
                              : lift_stored(lifting, word)};
}

static void list_results(const struct lifting *lifting, uint32_t spill, struct recipe *recipe)
{
    const struct instruction *instruction = lifting->instruction;
    for (unsigned i = 0; i < instruction->destination_count; i++) {
        const struct operand *result = &instruction->destinations[i];
        for (unsigned slot = result->slot;
             result->kind != OPERAND_DISCARDED && slot < MIN(result->slot + result->count, SLOT_COUNT);
             slot++)
            recipe->results[recipe->result_count++] =
                (struct slot_result){slot, result_of(lifting, spill, slot)};
    }
}

static struct recipe *prepare(struct recipes *recipes, uint32_t number)
{
    struct instruction instruction;
    const struct graph *graph = recipes->flow->graph;
    struct terms *terms = &recipes->terms;
    struct lifting lifting = {terms, &instruction, read_cell};
    graph_decode(graph, number, &instruction);
    // A function that the kernel calls has a frame of its own.
    uint32_t spill =
        flow_node_at(recipes->flow, number) == NOWHERE ? NOWHERE : spill_slot(graph, number, &instruction);
    bool spills = spill != NOWHERE && stores_to_stack(&instruction);
    unsigned count = spills ? (instruction.accesses->size + 3) / 4 : 0;
    for (unsigned i = 0; instruction.family != FAMILY_CALL && i < instruction.destination_count; i++)
        count += instruction.destinations[i].count;
    struct recipe *recipe = ARENA_NEW(&terms->arena, struct recipe, 1);
    struct slot_result *results = ARENA_NEW(&terms->arena, struct slot_result, count);
    if (!recipe || !results)
        return NULL;
    *recipe = (struct recipe){instruction.family, instruction.operation, instruction.falls_through,
                              .condition = instruction.guard, .results = results};
    recipe->is_contested = count && !spills && slot_is_uniform(instruction.destinations->slot) &&
                           !slot_is_uniform(instruction.guard.slot);
    recipe->target = instruction.has_target ? graph_number(graph, instruction.target) : NOWHERE;
    recipe->guard = lift_condition(&lifting, instruction.guard);
    if (instruction.operation == OPERATION_BRANCH && instruction.source_count)
        recipe->guard =
            term_binary(terms, TERM_AND, recipe->guard, lift_operand(&lifting, instruction.sources));
    if (spills)
        list_spilled(&lifting, spill, recipe);
    else if (count)
        list_results(&lifting, spill, recipe);
    return recipe;
}

const struct recipe *recipe_at(struct recipes *recipes, uint32_t number)
{
    if (recipes->terms.count + TERMS_OF_ONE > MOST_TERMS) {
        recipes_close(recipes);
        memset(&recipes->terms, 0, sizeof recipes->terms);
        if (!recipes_open(recipes, recipes->flow, recipes->survivors))
            return NULL;
    }
    struct recipe **recipe = &recipes->by_number[number];
    return *recipe ? *recipe : (*recipe = prepare(recipes, number));
}

// Running

static struct graded exact(uint64_t number)
{
    return (struct graded){number, GRADE_EXACT};
}

static struct graded operated(const struct term *term, const struct graded of[MOST_OPERANDS])
{
    uint64_t decisive = term->kind == TERM_OR ? width_mask(term->width) : 0;
    if (term->kind == TERM_SELECT && of[0].grade == GRADE_EXACT)
        return of[2 - of[0].number];
    if ((term->kind == TERM_AND || term->kind == TERM_OR || term->kind == TERM_MULTIPLY) &&
        (is_exactly(of[0], decisive) || is_exactly(of[1], decisive)))
        return exact(decisive);
    enum grade grade = MIN(MIN(of[0].grade, of[1].grade), of[2].grade);
    // Only the total of two carries matters.
    if (term->kind == TERM_CARRY)
        return (struct graded){of[0].number >> 32 > (term->detail == CARRY_SECOND), grade};
    // That is the quotient, which the code goes on to correct.
    if (term->kind == TERM_MULTIPLY && term->width == 64 && grade == GRADE_ROUGH)
        grade = MAX(of[0].grade, of[1].grade);
    return (struct graded){term_compute(term, (uint64_t[]){of[0].number, of[1].number, of[2].number}), grade};
}

static struct graded recipe_value(struct recipes *recipes, const struct cells *cells, struct term *term)
{
    struct graded of[MOST_OPERANDS] = {exact(0), exact(0), exact(0)};
    uint64_t number = 0;
    if (!term || term == &recipes->terms.nothing)
        return (struct graded){0};
    for (unsigned i = 0; i < MOST_OPERANDS && term->operands[i]; i++)
        of[i] = recipe_value(recipes, cells, term->operands[i]);
    const struct cell *cell = &cells->of[term->kind == TERM_UNKNOWN ? term->detail : 0];
    switch (term->kind) {
    case TERM_CONSTANT:
        return exact(term->detail);
    case TERM_UNKNOWN:
        return cell->given && cell->given != recipes->given ? (struct graded){0}
                                                            : (struct graded){cell->word, cell->grade};
    case TERM_SPECIAL:
        return survivors_read(recipes->survivors, term, &number) ? exact(number) : (struct graded){0};
    case TERM_BANK:
    case TERM_LOADED:
        return of[0].grade == GRADE_EXACT &&
                       survivors_read_bank(recipes->survivors, term->detail + of[0].number, 4, &number)
                   ? exact(number)
                   : (struct graded){0};
    default:
        return term->kind < TERM_SAME ? (struct graded){0} : operated(term, of);
    }
}

struct graded recipe_begin(struct recipes *recipes, const struct recipe *recipe, struct cells *cells)
{
    recipes->given = 0;
    struct graded guard = recipe_value(recipes, cells, recipe->guard);
    uint16_t *name = &cells->names[recipe->condition.slot - SLOTS_PREDICATES];
    if (guard.grade == GRADE_EXACT || recipe->operation == OPERATION_BRANCH)
        return guard;
    if (!*name && recipes->names < UINT16_MAX / 2)
        *name = ++recipes->names;
    recipes->given = *name ? (uint16_t)(2 * *name + recipe->condition.negated) : 0;
    return guard;
}

struct graded recipe_address(struct recipes *recipes, const struct cells *cells,
                             const struct memory_operand *operand, struct graded *condition)
{
    struct lifting lifting = {&recipes->terms, NULL, read_cell};
    *condition = recipe_value(recipes, cells, lift_condition(&lifting, operand->condition));
    return recipe_value(recipes, cells, lift_address(&lifting, operand));
}

// Only floats that began as an integer are followed, since how these instructions round is not decoded.
static struct graded converted(enum sass_operation operation, struct graded value)
{
    union {
        uint32_t bits;
        float number;
    } word = {(uint32_t)value.number};
    if (value.grade != (operation == OPERATION_TO_FLOAT ? GRADE_EXACT : GRADE_ROUGH) || word.bits > INT32_MAX)
        return (struct graded){0};
    if (operation == OPERATION_TO_INTEGER)
        return word.number < 0x1p32F ? (struct graded){(uint32_t)word.number, GRADE_ROUGH}
                                     : (struct graded){0};
    word.number = operation == OPERATION_TO_FLOAT ? (float)word.bits : 1 / word.number;
    return (struct graded){word.bits, GRADE_ROUGH};
}

void recipe_apply(struct recipes *recipes, const struct recipe *recipe, struct graded guard,
                  struct cells *cells)
{
    struct graded values[MOST_RESULTS];
    if (is_exactly(guard, 0) && !recipe->is_contested)
        return;
    for (unsigned i = 0; i < MIN(recipe->result_count, MOST_RESULTS); i++) {
        values[i] = recipe_value(recipes, cells, recipe->results[i].term);
        if (is_conversion(recipe->operation))
            values[i] = converted(recipe->operation, values[i]);
    }
    bool is_sure = is_exactly(guard, 1), is_known = is_sure || (recipes->given && !recipe->is_contested);
    for (unsigned i = 0; i < recipe->result_count; i++) {
        unsigned slot = recipe->results[i].slot;
        struct graded value = i < MOST_RESULTS && is_known ? values[i] : (struct graded){0};
        struct cell *cell = &cells->of[slot];
        if (is_sure || cell->given || cell->word != value.number || cell->grade != value.grade)
            *cell = (struct cell){(uint32_t)value.number, recipes->given, (uint8_t)value.grade};
        if (slot_width(slot) == 1)
            cells->names[slot - SLOTS_PREDICATES] = 0;
    }
}

void cells_call(struct cells *cells)
{
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
        if (!slot_is_preserved(slot))
            cells->of[slot] = (struct cell){0};
    memset(cells->names, 0, sizeof cells->names);
}

bool cells_merge(struct cells *cells, const struct cells *other)
{
    bool has_changed = false;
    for (unsigned slot = 0; slot < CELL_COUNT; slot++) {
        struct cell *a = &cells->of[slot], b = other->of[slot];
        if (a->grade && (a->word != b.word || a->given != b.given || a->grade != b.grade)) {
            *a = (struct cell){0};
            has_changed = true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(cells->names); i++)
        if (cells->names[i] && cells->names[i] != other->names[i]) {
            cells->names[i] = 0;
            has_changed = true;
        }
    return has_changed;
}
