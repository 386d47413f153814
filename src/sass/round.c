#include "sass/round.h"

#include "sass/copies.h"

uint32_t steps_next(const struct step_set *set, uint32_t from)
{
    for (; from < LONGEST_ROUND; from = (from | 63) + 1)
        if (set->words[from / 64] >> from % 64)
            return from + (uint32_t)__builtin_ctzll(set->words[from / 64] >> from % 64);
    return NOWHERE;
}

unsigned steps_count(const struct step_set *set)
{
    unsigned count = 0;
    for (size_t i = 0; i < COUNT_OF(set->words); i++)
        count += (unsigned)__builtin_popcountll(set->words[i]);
    return count;
}

bool steps_meet(const struct step_set *a, const struct step_set *b)
{
    uint64_t common = 0;
    for (size_t i = 0; i < COUNT_OF(a->words); i++)
        common |= a->words[i] & b->words[i];
    return common != 0;
}

bool steps_add_all(struct step_set *set, const struct step_set *more)
{
    uint64_t added = 0;
    for (size_t i = 0; i < COUNT_OF(set->words); i++) {
        added |= more->words[i] & ~set->words[i];
        set->words[i] |= more->words[i];
    }
    return added != 0;
}

// Finding the blocks

struct region {
    uint32_t blocks[LONGEST_ROUND], first_steps[LONGEST_ROUND]; // the header is first
    uint32_t count;
    struct step_set returning; // by place in `blocks`: those that lead back to the header
};

static uint32_t place_in(const struct region *region, uint32_t block)
{
    for (uint32_t i = 0; i < region->count; i++)
        if (region->blocks[i] == block)
            return i;
    return NOWHERE;
}

static bool is_in_loop(const struct graph *graph, uint32_t block, uint32_t loop)
{
    return block == NOWHERE ? loop == NOWHERE : graph_loop_holds(graph, loop, &graph->blocks.items[block]);
}

// As a timeout does that prints a warning, or a vote in a diverged warp.
static bool only_calls(const struct graph *graph, const struct basic_block *block)
{
    enum { MOST_BEFORE_CALL = 48 };
    struct instruction instruction;
    for (uint32_t i = block->first; i < MIN(block->end, block->first + MOST_BEFORE_CALL); i++) {
        graph_decode(graph, i, &instruction);
        if (instruction.family == FAMILY_CALL)
            return block->end - i < MOST_BEFORE_CALL;
    }
    return false;
}

static void find_returning(const struct graph *graph, struct region *region)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = region->count; i-- > 0;)
            for (size_t j = 0; j < 2 && !steps_have(&region->returning, i); j++) {
                uint32_t next = place_in(region, graph->blocks.items[region->blocks[i]].successors[j]);
                if (next == 0 || (next != NOWHERE && steps_have(&region->returning, next))) {
                    steps_add(&region->returning, i);
                    grew = true;
                }
            }
    }
}

static uint32_t first_step(const struct region *region, uint32_t block)
{
    uint32_t place = place_in(region, block);
    return place != NOWHERE && steps_have(&region->returning, place) ? region->first_steps[place] : NOWHERE;
}

void round_decode(const struct round *round, uint32_t number, struct wrapper *decoded)
{
    struct instruction instruction;
    graph_decode(round->graph, number, &instruction);
    if (instruction.family != FAMILY_CALL ||
        !wrapper_read(round->callees, &instruction, round->graph->code.sm, decoded))
        *decoded = (struct wrapper){instruction, instruction_writes(&instruction)};
}

static bool add_steps(struct round *round, const struct region *region, const struct basic_block *block,
                      uint32_t loop)
{
    struct step *step = NULL;
    for (uint32_t number = block->first; number < block->end; number++) {
        if (!(step = ARRAY_PUSH(&round->steps)))
            return false;
        struct wrapper decoded;
        round_decode(round, number, &decoded);
        step->instruction = decoded.meaning;
        step->number = number;
        step->next[0] = (uint32_t)round->steps.count;
        step->next[1] = NOWHERE;
        step->writes = decoded.writes;
        slots_add_all(&round->borrowed, &decoded.borrows);
        slots_add_all(&round->writes, &step->writes);
    }
    for (size_t i = 0; step && i < 2; i++) {
        uint32_t next = block->successors[i];
        step->next[i] = first_step(region, next);
        if (next == NOWHERE || step->next[i] != NOWHERE)
            continue;
        step->leaves = true;
        round->omits_work |= is_in_loop(round->graph, next, loop) &&
                             !only_calls(round->graph, &round->graph->blocks.items[next]);
    }
    if (step)
        step->leaves |= step->instruction.family == FAMILY_EXIT;
    return true;
}

bool round_find(struct round *round, uint32_t loop, bool (*admits)(void *context, uint32_t block),
                void *context)
{
    const struct graph *graph = round->graph;
    const struct basic_block *blocks = graph->blocks.items;
    struct region region = {.blocks = {graph->loops.items[loop].header}};
    region.count = admits(context, region.blocks[0]);
    for (uint32_t i = 0; i < region.count * 2; i++) {
        uint32_t next = blocks[region.blocks[i / 2]].successors[i % 2];
        if (!is_in_loop(graph, next, loop) || place_in(&region, next) != NOWHERE || !admits(context, next))
            continue;
        if (region.count == LONGEST_ROUND / 2)
            return false;
        region.blocks[region.count++] = next;
    }
    find_returning(graph, &region);
    uint64_t count = 0;
    FOR_EACH_STEP (i, &region.returning) {
        region.first_steps[i] = (uint32_t)count;
        count += blocks[region.blocks[i]].end - blocks[region.blocks[i]].first;
    }
    if (count == 0 || count > LONGEST_ROUND)
        return false;
    FOR_EACH_STEP (i, &region.returning)
        if (!add_steps(round, &region, &blocks[region.blocks[i]], loop))
            return false;
    for (uint32_t i = 0; i < count * 2; i++)
        if (round->steps.items[i / 2].next[i % 2] != NOWHERE)
            steps_add(&round->steps.items[round->steps.items[i / 2].next[i % 2]].previous, i / 2);
    return true;
}

struct step_set round_following(const struct round *round, uint32_t step, uint32_t avoided)
{
    struct step_set found = {0};
    uint32_t pending[LONGEST_ROUND] = {step}, count = step != avoided && step != NOWHERE;
    if (count)
        steps_add(&found, step);
    while (count) {
        uint32_t at = pending[--count];
        for (size_t i = 0; at != 0 && i < 2; i++) {
            uint32_t next = round->steps.items[at].next[i];
            if (next != NOWHERE && next != avoided && !steps_have(&found, next))
                steps_add(&found, pending[count++] = next);
        }
    }
    return found;
}

// Reaching definitions

// The search remembers the last predicate that it had to assume, as twice its number plus its value. Without
// that, one of `@P0 LD` and `@!P0 LD` would not seem sure to run.
enum { NOTHING_ASSUMED = 2 * (SLOT_COUNT - SLOTS_PREDICATES), MOST_ASSUMED = 4 };

struct visit {
    uint16_t step, assumed;
};

struct search {
    uint64_t seen[LONGEST_ROUND];
    struct visit pending[LONGEST_ROUND * (MOST_ASSUMED + 1)];
    size_t count;
};

static unsigned assuming(struct condition guard, bool holds)
{
    return condition_is_constant(guard) ? NOTHING_ASSUMED
                                        : 2 * (guard.slot - SLOTS_PREDICATES) + (holds != guard.negated);
}

static void visit_previous(const struct round *round, struct search *search, uint32_t step, unsigned assumed)
{
    FOR_EACH_STEP (i, &round->steps.items[step].previous) {
        const struct step *before = &round->steps.items[i];
        const struct instruction *instruction = &before->instruction;
        bool is_taken = before->next[1] == step;
        unsigned now = assumed;
        if (instruction->family == FAMILY_BRANCH && before->next[0] != before->next[1] &&
            !condition_is_constant(instruction->guard) &&
            (is_taken || (instruction->operation == OPERATION_BRANCH && !instruction->source_count)))
            now = assuming(instruction->guard, is_taken);
        if (now != NOTHING_ASSUMED && now == (assumed ^ 1))
            continue;
        if (__builtin_popcountll(search->seen[i]) >= MOST_ASSUMED && !(search->seen[i] >> now & 1))
            now = NOTHING_ASSUMED;
        if (!(search->seen[i] >> now & 1))
            search->pending[search->count++] = (struct visit){(uint16_t)i, (uint16_t)now};
        search->seen[i] |= UINT64_C(1) << now;
    }
}

static bool stores_cells(const struct step *step)
{
    return step->instruction.family == FAMILY_STORE || step->instruction.family == FAMILY_BLOCK_BARRIER;
}

static bool writes(const struct step *step, unsigned variable)
{
    if (variable < SLOT_COUNT)
        return slots_have(&step->writes, variable);
    for (size_t i = 0; stores_cells(step) && i < MOST_ACCESS_WORDS; i++)
        if (step->cells[i] == variable)
            return true;
    return false;
}

// Adds to `found`. False when there is a whole round without a write.
static bool find_definitions(const struct round *round, uint32_t step, unsigned variable, unsigned at_first,
                             struct step_set *found)
{
    struct search search;
    bool is_always_written = true;
    search.count = 0;
    memset(search.seen, 0, round->steps.count * sizeof *search.seen);
    visit_previous(round, &search, step, at_first);
    while (search.count) {
        struct visit visit = search.pending[--search.count];
        const struct step *at = &round->steps.items[visit.step];
        unsigned assumed = visit.assumed, runs = assuming(at->instruction.guard, true);
        if (assumed != NOTHING_ASSUMED && slots_have(&at->writes, SLOTS_PREDICATES + assumed / 2))
            assumed = NOTHING_ASSUMED;
        if (writes(at, variable) && (runs == NOTHING_ASSUMED || assumed != (runs ^ 1))) {
            steps_add(found, visit.step);
            if (runs == NOTHING_ASSUMED || runs == assumed)
                continue;
            assumed = runs ^ 1;
        }
        is_always_written &= visit.step != step;
        visit_previous(round, &search, visit.step, assumed);
    }
    return is_always_written;
}

struct step_set round_definitions(const struct round *round, uint32_t step, unsigned variable)
{
    struct step_set found = {0};
    struct condition guard = round->steps.items[step].instruction.guard;
    if (variable < SLOT_COUNT ? slots_have(&round->writes, variable) : variable != NO_VARIABLE)
        find_definitions(round, step, variable,
                         variable == guard.slot ? NOTHING_ASSUMED : assuming(guard, true), &found);
    return found;
}

struct step_set round_keeping(const struct round *round, unsigned slot, const struct step_set *definitions)
{
    struct step_set keeping = {0}, after = {0};
    FOR_EACH_STEP (i, definitions) {
        struct step_set more = round_following(round, round->steps.items[i].next[0], 0);
        steps_add_all(&after, &more);
    }
    for (uint32_t i = 0; i < round->steps.count; i++) {
        struct step_set found = *definitions;
        // Work that the round leaves out may write anything before it comes back to the header.
        if (slot >= SLOT_COUNT || !slots_have(&round->writes, slot) ||
            (find_definitions(round, i, slot, NOTHING_ASSUMED, &found) &&
             steps_count(&found) == steps_count(definitions) &&
             (!round->omits_work || steps_have(&after, i))))
            steps_add(&keeping, i);
    }
    return keeping;
}

// Whether the variable's value may come to the step from before the header.
static bool is_inherited(const struct round *round, uint32_t step, unsigned variable)
{
    struct step_set open = {0};
    steps_add(&open, step);
    for (bool grew = true; grew && !steps_have(&open, 0);) {
        grew = false;
        FOR_EACH_STEP (i, &open)
            FOR_EACH_STEP (j, &round->steps.items[i].previous) {
                const struct step *before = &round->steps.items[j];
                if (steps_have(&open, j) ||
                    (writes(before, variable) && always_holds(before->instruction.guard)))
                    continue;
                steps_add(&open, j);
                grew = true;
            }
    }
    return steps_have(&open, 0);
}

static bool inherits_from(const struct round *round, uint32_t step, unsigned variable, uint32_t source)
{
    struct step_set definitions = round_definitions(round, step, variable);
    FOR_EACH_STEP (i, &definitions)
        if (i == source || steps_have(&round->steps.items[i].origins, source))
            return is_inherited(round, step, variable);
    return false;
}

bool round_carries(const struct round *round, uint32_t step)
{
    FOR_EACH_STEP (i, &round->steps.items[step].origins) {
        const struct step *link = &round->steps.items[i];
        struct slot_set read = instruction_reads(&link->instruction);
        for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
            if (slots_have(&read, slot) && inherits_from(round, i, slot, step))
                return true;
        for (size_t word = 0; !stores_cells(link) && word < MOST_ACCESS_WORDS; word++)
            if (inherits_from(round, i, link->cells[word], step))
                return true;
    }
    return false;
}

// The flow of values

// A barrier hands the result of its vote to a later B2R, as if through memory.
static bool cell_of(const struct instruction *instruction, unsigned word, struct memory_operand *cell)
{
    *cell = instruction->accesses[0];
    cell->offset = (cell->offset & ~3) + INT64_C(4) * word;
    if (instruction->family == FAMILY_BLOCK_BARRIER || same_text(instruction->name, "B2R"))
        return word == 0;
    return (instruction->family == FAMILY_STORE || instruction->family == FAMILY_LOAD) &&
           word * 4 < cell->size && (cell->space == SPACE_LOCAL || cell->space == SPACE_SHARED);
}

static void name_cells(struct round *round)
{
    struct memory_operand cells[MOST_CELLS], cell;
    unsigned count = 0;
    for (int is_storing = 1; is_storing >= 0; is_storing--)
        for (size_t i = 0; i < round->steps.count * MOST_ACCESS_WORDS; i++) {
            struct step *step = &round->steps.items[i / MOST_ACCESS_WORDS];
            if (stores_cells(step) != is_storing)
                continue;
            unsigned word = i % MOST_ACCESS_WORDS, found = 0;
            bool has_cell = cell_of(&step->instruction, word, &cell);
            while (has_cell && found < count && !same_place(&cells[found], &cell))
                found++;
            if (has_cell && is_storing && found == count && count < MOST_CELLS)
                cells[count++] = cell;
            step->cells[word] = has_cell && found < count ? SLOT_COUNT + found : NO_VARIABLE;
        }
}

static void add_definitions(const struct round *round, uint32_t step, unsigned first, unsigned count,
                            struct step_set *set)
{
    for (unsigned slot = first; slot < MIN(first + count, SLOT_COUNT); slot++) {
        struct step_set more = round_definitions(round, step, slot);
        steps_add_all(set, &more);
    }
}

static struct step_set operand_definitions(const struct round *round, uint32_t step,
                                           const struct operand *operand)
{
    struct step_set found = {0};
    if (operand->kind == OPERAND_REGISTER || operand->kind == OPERAND_PREDICATE)
        add_definitions(round, step, operand->slot, operand->count, &found);
    return found;
}

struct step_set round_operand_data(const struct round *round, uint32_t step, const struct operand *operand)
{
    struct step_set direct = operand_definitions(round, step, operand), all = direct;
    FOR_EACH_STEP (i, &direct)
        steps_add_all(&all, &round->steps.items[i].data);
    return all;
}

// A predicate that has one value in all lanes that stay in the loop.
static bool decides_exit(const struct round *round, uint32_t number, const struct operand *predicate)
{
    struct step_set own = operand_definitions(round, number, predicate);
    for (uint32_t i = 0; predicate->kind == OPERAND_PREDICATE && i < round->steps.count; i++) {
        const struct step *step = &round->steps.items[i];
        if (!step->leaves || step->instruction.guard.slot != predicate->slot ||
            (step->next[1] == NOWHERE && step->instruction.source_count))
            continue;
        struct step_set guards = round_definitions(round, i, predicate->slot);
        if (steps_count(&own) == 1 && memcmp(&own, &guards, sizeof own) == 0)
            return true;
    }
    return false;
}

static void find_inputs(struct round *round, uint32_t number)
{
    struct step *step = &round->steps.items[number];
    const struct instruction *instruction = &step->instruction;
    for (unsigned i = 0; i < (moves_half_word(instruction) ? 1 : instruction->source_count); i++) {
        struct step_set more = operand_definitions(round, number, &instruction->sources[i]);
        if (instruction->operation != OPERATION_SELECT ||
            !decides_exit(round, number, &instruction->sources[i]))
            steps_add_all(&step->data, &more);
    }
    for (size_t i = 0; !stores_cells(step) && i < MOST_ACCESS_WORDS; i++) {
        struct step_set more = round_definitions(round, number, step->cells[i]);
        steps_add_all(&step->data, &more);
    }
    for (unsigned i = 0; i < instruction->access_count; i++) {
        const struct memory_operand *access = &instruction->accesses[i];
        add_definitions(round, number, access->base, 1 + access->base_is_pair, &step->address);
        add_definitions(round, number, access->uniform, 1 + access->uniform_is_pair, &step->address);
    }
    step->origins = step->data;
    steps_add_all(&step->origins, &step->address);
    add_definitions(round, number, instruction->guard.slot, 1, &step->data);
}

void round_trace(struct round *round)
{
    struct step *steps = round->steps.items;
    name_cells(round);
    for (uint32_t i = 0; i < round->steps.count; i++)
        find_inputs(round, i);
    for (uint32_t via = 0; via < round->steps.count; via++)
        for (uint32_t i = 0; i < round->steps.count; i++) {
            if (steps_have(&steps[i].data, via))
                steps_add_all(&steps[i].data, &steps[via].data);
            if (steps_have(&steps[i].origins, via))
                steps_add_all(&steps[i].origins, &steps[via].origins);
            if (steps_have(&steps[i].address, via))
                steps_add_all(&steps[i].address, &steps[via].origins);
        }
}
