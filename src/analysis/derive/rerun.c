#include "analysis/derive/rerun.h"

#include "analysis/derive/assumption.h"
#include "analysis/derive/scene.h"
#include "analysis/derive/ways.h"

// In steps, which measure the time that things take. An instruction that has its recipe takes one.
enum { MOST_STEPS = 80000, STEPS_OF_RECIPE = 20, STEPS_OF_WAY = 40 };

// In instructions.
enum {
    LONG_LOOP = 2000, // from here on, a loop that only lies on the way is cut short
    LOOK_AHEAD = 600, // beyond an arrival that fits, for another
};

enum { MOST_LAPS = 8 };

// A loop that is being run.
struct lap {
    uint32_t loop;
    size_t entered_at;
    bool may_have_left; // by a branch that could go either way
    bool has_top;
    struct way top; // as an earlier round began
};

struct rerun {
    struct arena arena;
    struct flow flow;
    const struct memory_operand *operand;
    uint32_t access, stop;
    const bool *leads_to_stop;   // by block; NULL when the stop is in a function that the kernel calls
    struct slot_set nest_writes; // of the loops around the stop
    size_t steps;                // of all lanes
    size_t clock;                // the instructions that they have run
    // Of this lane's run.
    size_t end; // by the clock
    bool has_fitted, is_lost;
    struct sighting found;
    struct ways ways;
    struct lap laps[MOST_LAPS];
    struct survivors survivors;
    struct recipes recipes;
};

static void survey_stop(struct rerun *rerun)
{
    struct graph *graph = rerun->flow.graph;
    uint32_t node = flow_node_at(&rerun->flow, rerun->stop), loop = graph_block(graph, rerun->stop)->loop;
    if (node == NOWHERE) {
        memset(&rerun->nest_writes, 0xff, sizeof rerun->nest_writes);
        return;
    }
    rerun->leads_to_stop = flow_short_ways(&rerun->flow, node, UINT32_MAX - 1);
    const struct loop *loops = graph->loops.items;
    for (uint32_t i = loop == NOWHERE ? NOWHERE : loops[loops[loop].outermost].first_in_nest; i != NOWHERE;
         i = graph->blocks.items[i].next_in_nest)
        slots_add_all(&rerun->nest_writes, block_writes(graph, i));
}

struct rerun *rerun_begin(struct program *program, const struct lane *lane, const struct place *at,
                          const struct memory_operand *operand)
{
    const struct place *kernel = grid_kernel(program, lane->warp->block->grid);
    struct graph *graph =
        at->function && at->function == kernel->function ? binary_graph(at->binary, at->function) : NULL;
    if (!graph || graph->has_unknown_jumps)
        return NULL;
    uint32_t start = graph_number(graph, at->function->address), stop = graph_number(graph, lane->row.pc);
    struct rerun *rerun = start == NOWHERE || stop == NOWHERE ? NULL : heap_alloc(1, sizeof *rerun);
    if (!rerun)
        return NULL;
    rerun->operand = operand;
    rerun->access = graph_number(graph, at->pc);
    rerun->stop = stop;
    rerun->ways.flow = &rerun->flow;
    survivors_init(&rerun->survivors, program, lane, at->binary->image);
    rerun->survivors.is_any_lane = false;
    if (!flow_build(&rerun->flow, graph, &rerun->arena,
                    &(struct flow_plan){start, true, {NOWHERE, NOWHERE}}) ||
        !recipes_open(&rerun->recipes, &rerun->flow, &rerun->survivors)) {
        rerun_end(rerun);
        return NULL;
    }
    survey_stop(rerun);
    return rerun;
}

void rerun_end(struct rerun *rerun)
{
    if (!rerun)
        return;
    recipes_close(&rerun->recipes);
    arena_free(&rerun->arena);
    free(rerun);
}

// Loops

static bool holds(const struct rerun *rerun, uint32_t loop, uint32_t number)
{
    return graph_loop_holds(rerun->flow.graph, loop, graph_block(rerun->flow.graph, number));
}

static struct lap *lap_of(struct rerun *rerun, uint32_t loop, bool is_entered)
{
    struct lap *lap = &rerun->laps[loop % MOST_LAPS];
    if (is_entered || lap->loop != loop) {
        lap->loop = loop;
        lap->entered_at = rerun->clock;
        lap->may_have_left = lap->has_top = false;
    }
    return lap;
}

// A loop whose end is not known gives up what changes in it, until a round adds nothing. One around the stop
// does not, since its counters tell the arrivals apart.
static bool begins_new_round(struct rerun *rerun, uint32_t loop)
{
    struct way *way = rerun->ways.running;
    struct lap *lap = lap_of(rerun, loop, false);
    bool has_stop = holds(rerun, loop, rerun->stop);
    if (!lap->may_have_left &&
        (rerun->clock - lap->entered_at < LONG_LOOP || has_stop || holds(rerun, loop, rerun->access)))
        return true;
    rerun->steps += STEPS_OF_WAY;
    bool was_here = lap->has_top && ways_stand_together(&lap->top, way);
    if (was_here && !way_merge(&lap->top, way))
        return false;
    if (was_here && !has_stop)
        *way = lap->top;
    else
        lap->top = *way;
    return lap->has_top = true;
}

// The two instructions that matter

static void note_access(struct rerun *rerun, struct graded guard)
{
    struct way *way = rerun->ways.running;
    struct graded condition;
    struct sighting now = {recipe_address(&rerun->recipes, &way->cells, rerun->operand, &condition),
                           LONGEST_RUN_ON};
    way->sighting.is_passed = true;
    if (is_exactly(guard, 1) && is_exactly(condition, 1))
        way->sighting = now;
    else if (!is_exactly(guard, 0) && !is_exactly(condition, 0))
        sighting_merge(&way->sighting, now);
}

// Predicates are not compared, since of two carries only the total is known.
static void note_stop(struct rerun *rerun)
{
    const struct way *way = rerun->ways.running;
    bool may_hide_counter = false;
    for (unsigned slot = 0; slot < CELL_COUNT; slot++) {
        const struct cell *cell = &way->cells.of[slot];
        if (cell->grade != GRADE_EXACT || cell->given || slot_width(slot) == 1)
            continue;
        struct word word =
            slot < SLOT_COUNT ? machine_slot(rerun->survivors.machine, slot) : (struct word){0, NOT_DUMPED};
        if (word.state == KNOWN && word.value != cell->word)
            return;
        may_hide_counter |= word.state != KNOWN && writes_have(&rerun->nest_writes, slot);
    }
    rerun->steps += STEPS_OF_WAY;
    sighting_merge(&rerun->found, way->sighting);
    rerun->is_lost |= rerun->found.left && rerun->found.address.grade != GRADE_EXACT;
    // A far later arrival can fit as well only by a counter that the core lacks.
    if (!rerun->has_fitted && !may_hide_counter)
        rerun->end = rerun->clock + LOOK_AHEAD;
    rerun->has_fitted = true;
}

// Steering

// False when the way need not be followed there.
static bool move(struct rerun *rerun, uint32_t from, uint32_t to, bool is_sure)
{
    const struct graph *graph = rerun->flow.graph;
    struct way *way = rerun->ways.running;
    if (to >= graph->instruction_count)
        return false;
    const struct basic_block *source = graph_block(graph, from), *target = graph_block(graph, to);
    if (rerun->leads_to_stop && !way->call_count && !rerun->leads_to_stop[target - graph->blocks.items])
        return false;
    way->number = to;
    if (target->loop != NOWHERE && to == target->first && !graph_loop_holds(graph, target->loop, source))
        lap_of(rerun, target->loop, true);
    if (!is_sure && source->loop != NOWHERE && !graph_loop_holds(graph, source->loop, target))
        lap_of(rerun, source->loop, false)->may_have_left = true;
    return true;
}

static void fork_to(struct rerun *rerun, uint32_t from, uint32_t to)
{
    if (!move(rerun, from, to, false))
        return;
    rerun->steps += STEPS_OF_WAY;
    ways_fork(&rerun->ways);
}

// For a branch, call, return or exit whose guard may hold. False when the running way ends.
static bool steer(struct rerun *rerun, const struct recipe *recipe, struct graded guard)
{
    struct way *way = rerun->ways.running;
    const struct graph *graph = rerun->flow.graph;
    uint32_t from = way->number, call_count = way->call_count, to = recipe->target;
    const struct basic_block *block = graph_block(graph, from);
    if (recipe->family == FAMILY_CALL && to == NOWHERE) {
        cells_call(&way->cells);
        return move(rerun, from, from + 1, true);
    }
    if ((rerun->is_lost |= recipe->family == FAMILY_CALL && call_count == MOST_CALLS))
        return false;
    if (recipe->family == FAMILY_CALL)
        way->returns[way->call_count++] = from + 1;
    if (recipe->family == FAMILY_RETURN)
        to = call_count ? way->returns[--way->call_count] : NOWHERE;
    for (uint32_t i = 0; recipe->family == FAMILY_INDIRECT_BRANCH && i < block->case_count; i++)
        fork_to(rerun, from, graph->blocks.items[graph->cases[block->first_case + i]].first);
    // Some branches also ask whether the warp has split.
    if (!recipe->falls_through ||
        (is_exactly(guard, 1) && (recipe->family != FAMILY_BRANCH || recipe->operation == OPERATION_BRANCH)))
        return move(rerun, from, to, true);
    fork_to(rerun, from, to);
    way->call_count = call_count;
    return move(rerun, from, from + 1, false);
}

// Runs to the end of a block, or to a call. False when the way ends.
static bool advance(struct rerun *rerun)
{
    struct way *way = rerun->ways.running;
    const struct graph *graph = rerun->flow.graph;
    const struct basic_block *block = graph_block(graph, way->number);
    if (block->loop != NOWHERE && way->number == block->first &&
        block == &graph->blocks.items[graph->loops.items[block->loop].header] &&
        !begins_new_round(rerun, block->loop))
        return false;
    for (;; way->number++) {
        rerun->clock++;
        if (way->number == rerun->stop)
            note_stop(rerun);
        rerun->steps += rerun->recipes.by_number[way->number] ? 1 : STEPS_OF_RECIPE;
        const struct recipe *recipe =
            rerun->steps < MOST_STEPS ? recipe_at(&rerun->recipes, way->number) : NULL;
        if (!recipe) {
            rerun->is_lost = true;
            return false;
        }
        struct graded guard = recipe_begin(&rerun->recipes, recipe, &way->cells);
        way->sighting.left -= way->sighting.left > 0;
        if (way->number == rerun->access)
            note_access(rerun, guard);
        if (recipe->family >= FAMILY_BRANCH && recipe->family <= FAMILY_EXIT && !is_exactly(guard, 0))
            return steer(rerun, recipe, guard);
        recipe_apply(&rerun->recipes, recipe, guard, &way->cells);
        if (way->number + 1 == block->end)
            return move(rerun, way->number, way->number + 1, true);
    }
}

enum rerun_outcome rerun_lane(struct rerun *rerun, const struct lane *lane, uint64_t *address)
{
    survivors_open(&rerun->survivors, lane, NULL, 0);
    rerun->found = (struct sighting){0};
    rerun->end = SIZE_MAX;
    rerun->has_fitted = false;
    rerun->is_lost = !ways_start(&rerun->ways, rerun->flow.nodes->first);
    for (unsigned i = 0; i < MOST_LAPS; i++)
        rerun->laps[i].loop = NOWHERE;
    while (!rerun->is_lost && rerun->clock < rerun->end && ways_take_turn(&rerun->ways, advance(rerun)))
        rerun->is_lost |= rerun->ways.has_lost_some;
    *address = rerun->found.address.number;
    return rerun->is_lost || !rerun->has_fitted ? RERUN_LOST
           : !rerun->found.left                 ? RERUN_NO_ACCESS
           : rerun->found.is_passed             ? RERUN_EARLIER
                                                : RERUN_LATEST;
}
