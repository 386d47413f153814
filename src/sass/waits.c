#include "sass/waits.h"

#include "sass/copies.h"
#include "sass/paths.h"

enum {
    MOST_FLOATS = 6,    // in a block: enough to turn a clock's ticks into seconds
    MOST_COUNTING = 24, // instructions that count the rounds, time them or back off
    MOST_PRUNINGS = 4,
    MOST_COPIES = 4,
};

struct survey {
    struct round round;
    uint32_t loop;
    ARRAY(uint32_t) working_blocks;
    struct step_set looks;   // loads and the like, whose results another thread can change
    struct step_set moving;  // steps whose results differ in each round, whatever memory holds
    struct step_set counted; // steps that advance in an inner loop, and start afresh in each round
    struct step_set timed;   // steps whose results come from a clock
    bool has_clock, has_sleep, has_barrier, has_stores;
};

static bool is_float_arithmetic(const struct instruction *instruction)
{
    return instruction->family == FAMILY_FLOAT && instruction->operation != OPERATION_MOVE;
}

static bool may_be_in_wait(const struct instruction *instruction)
{
    switch (instruction->family) {
    case FAMILY_INTEGER:
    case FAMILY_FLOAT:
    case FAMILY_BLOCK_BARRIER:
    case FAMILY_WARP_SYNC:
    case FAMILY_CONTROL:
    case FAMILY_BRANCH:
        return true;
    case FAMILY_LOAD:
    case FAMILY_STORE:
    case FAMILY_ATOMIC:
        return instruction->access_count && instruction->operation != OPERATION_LOAD_MATRIX &&
               instruction->operation != OPERATION_STORE_MATRIX;
    case FAMILY_EXIT:
        return instruction->falls_through;
    case FAMILY_MBARRIER:
        return instruction->waits;
    default:
        return instruction->operation == OPERATION_ALLOCATE_COLUMNS;
    }
}

static bool admits(void *context, uint32_t number)
{
    const struct survey *survey = context;
    const struct basic_block *block = &survey->round.graph->blocks.items[number];
    for (size_t i = 0; i < survey->working_blocks.count; i++)
        if (survey->working_blocks.items[i] == number)
            return false;
    if (block->end - block->first > LONGEST_ROUND)
        return false;
    struct wrapper decoded;
    for (uint32_t i = block->first, floats = 0; i < block->end; i++) {
        round_decode(&survey->round, i, &decoded);
        if (!may_be_in_wait(&decoded.meaning) ||
            (floats += is_float_arithmetic(&decoded.meaning)) > MOST_FLOATS)
            return false;
    }
    return true;
}

// What changes from round to round

static bool looks(const struct instruction *instruction)
{
    const struct memory_operand *access = instruction->accesses;
    if (instruction->family == FAMILY_LOAD || instruction->family == FAMILY_ATOMIC)
        return access->space != SPACE_LOCAL && access->space != SPACE_CONSTANT && !access->is_read_only;
    return instruction->family == FAMILY_MBARRIER || instruction->operation == OPERATION_ALLOCATE_COLUMNS;
}

// Whether it can go on giving new results when it is fed its own. Copying a value or setting a bit cannot.
static bool advances(const struct step *step, uint32_t number)
{
    const struct instruction *instruction = &step->instruction;
    const struct operand *sources = instruction->sources;
    switch (instruction->operation) {
    case OPERATION_MOVE:
    case OPERATION_SELECT:
    case OPERATION_MIN_MAX:
    case OPERATION_COMPARE:
    case OPERATION_PREDICATE_LOGIC:
    case OPERATION_PACK_PREDICATES:
    case OPERATION_UNPACK_PREDICATES:
    case OPERATION_PERMUTE:
    case OPERATION_VOTE:
    case OPERATION_SHUFFLE:
    case OPERATION_STORE:
    case OPERATION_ALLOCATE_COLUMNS:
        return false;
    case OPERATION_LOAD:
        return steps_have(&step->address, number);
    case OPERATION_MULTIPLY_ADD:
        return sources[1].kind != OPERAND_IMMEDIATE || sources[1].value || sources[2].negated ||
               has_modifier(instruction, MODIFIER_CARRY);
    case OPERATION_LOGIC:
        return sources[1].kind != OPERAND_IMMEDIATE || sources[2].kind != OPERAND_IMMEDIATE ||
               table_slope((unsigned)sources[3].value, 0, 0xff) <= 0;
    default:
        return true;
    }
}

static bool is_recurrence(const struct round *round, uint32_t number)
{
    const struct step *step = &round->steps.items[number];
    return steps_have(&step->origins, number) && advances(step, number);
}

static void find_changes(struct survey *survey)
{
    const struct round *round = &survey->round;
    struct step_set seeds = {0}, clocks = {0};
    survey->looks = survey->moving = survey->counted = survey->timed = seeds;
    survey->has_clock = survey->has_sleep = survey->has_barrier = survey->has_stores = false;
    for (uint32_t i = 0; i < round->steps.count; i++) {
        const struct instruction *instruction = &round->steps.items[i].instruction;
        survey->has_clock |= reads_clock(instruction);
        survey->has_sleep |= same_text(instruction->name, "NANOSLEEP");
        survey->has_barrier |= instruction->family == FAMILY_BLOCK_BARRIER;
        survey->has_stores |= instruction->family == FAMILY_STORE && !stores_to_stack(instruction);
        if (is_recurrence(round, i)) {
            bool is_inner = graph_block(round->graph, round->steps.items[i].number)->loop != survey->loop;
            steps_add(is_inner && !round_carries(round, i) ? &survey->counted : &seeds, i);
        }
        if (reads_clock(instruction))
            steps_add(&clocks, i);
        if (looks(instruction))
            steps_add(&survey->looks, i);
    }
    steps_add_all(&seeds, &clocks);
    for (uint32_t i = 0; i < round->steps.count; i++) {
        const struct step *step = &round->steps.items[i];
        bool steers = step->instruction.family == FAMILY_BRANCH || step->instruction.family == FAMILY_EXIT;
        if (steps_have(&seeds, i) || steps_meet(steers ? &step->data : &step->origins, &seeds))
            steps_add(&survey->moving, i);
        if (steps_meet(&step->origins, &clocks))
            steps_add(&survey->timed, i);
    }
}

// What is work

static bool counts(const struct instruction *instruction)
{
    return instruction->operation == OPERATION_ADD || instruction->operation == OPERATION_ADD_MIN_MAX ||
           (instruction->operation == OPERATION_MULTIPLY_ADD &&
            instruction->sources[1].kind == OPERAND_IMMEDIATE && instruction->sources[1].value <= 1);
}

// Doing it again changes nothing more, as with taking a lock or adding zero.
static bool atomic_only_looks(const struct survey *survey, const struct step *step)
{
    const struct instruction *atomic = &step->instruction;
    if (atomic->operation != OPERATION_ATOMIC || steps_meet(&step->origins, &survey->moving) ||
        steps_meet(&step->origins, &survey->counted) || has_modifier(atomic, MODIFIER_INC) ||
        has_modifier(atomic, MODIFIER_DEC))
        return false;
    for (unsigned i = 0; i < atomic->source_count; i++) {
        struct step_set data = round_operand_data(
            &survey->round, (uint32_t)(step - survey->round.steps.items), &atomic->sources[i]);
        if (steps_meet(&data, &survey->looks))
            return false;
    }
    if (!has_modifier(atomic, MODIFIER_ADD) && !has_modifier(atomic, MODIFIER_XOR))
        return true;
    struct operand zero = atomic->sources[0];
    struct instruction move;
    for (uint32_t at = step->number, i = 0; zero.kind == OPERAND_REGISTER && i < MOST_COPIES; i++) {
        struct definitions definitions =
            definitions_reaching(survey->round.graph, at, zero.slot, LONGEST_ROUND);
        if (definitions.count != 1 || definitions.reaches_entry || definitions.gave_up)
            return false;
        graph_decode(survey->round.graph, at = definitions.instructions[0], &move);
        if (!copied_source(&move))
            return false;
        zero = *copied_source(&move);
    }
    return is_immediate(&zero, 0);
}

// A wait may publish a constant, or what it saw, but nothing that it worked out.
static bool stores_result(const struct survey *survey, uint32_t number)
{
    const struct step *steps = survey->round.steps.items;
    const struct instruction *store = &steps[number].instruction;
    struct step_set data = round_operand_data(&survey->round, number, store->sources);
    if (store->operation != OPERATION_STORE ||
        (survey->has_barrier && store->accesses->space != SPACE_SHARED))
        return true;
    FOR_EACH_STEP (i, &data)
        if (!steps_have(&survey->looks, i) && steps_meet(&steps[i].origins, &survey->looks) &&
            advances(&steps[i], i))
            return true;
    return false;
}

static bool has_effect(const struct survey *survey, uint32_t number)
{
    const struct step *step = &survey->round.steps.items[number];
    const struct instruction *instruction = &step->instruction;
    if (instruction->family == FAMILY_STORE)
        return !stores_to_stack(instruction) &&
               (steps_have(&survey->moving, number) || steps_meet(&step->origins, &survey->counted) ||
                stores_result(survey, number));
    if (instruction->family == FAMILY_ATOMIC)
        return !atomic_only_looks(survey, step);
    // Floats may serve to tell the time.
    return is_float_arithmetic(instruction) &&
           (!survey->has_clock ||
            (is_recurrence(&survey->round, number) && !steps_have(&survey->timed, number)));
}

// A sum of what was loaded, or a comparison of it with something that moves, as a loop's bound is.
static bool mixes(const struct survey *survey, uint32_t number)
{
    const struct step *step = &survey->round.steps.items[number];
    const struct instruction *instruction = &step->instruction;
    bool has_look = false, has_moving = false;
    if (instruction->operation != OPERATION_COMPARE && !is_recurrence(&survey->round, number))
        return false;
    for (unsigned i = 0; i < instruction->source_count; i++) {
        struct step_set definitions = round_definitions(&survey->round, number, instruction->sources[i].slot);
        FOR_EACH_STEP (j, &definitions) {
            if (instruction->sources[i].kind != OPERAND_REGISTER)
                break;
            has_moving |= steps_have(&survey->moving, j);
            has_look |= steps_have(&survey->looks, j) ||
                        steps_meet(&survey->round.steps.items[j].origins, &survey->looks);
        }
    }
    return has_look && has_moving;
}

static bool moves_on(const struct survey *survey, uint32_t number)
{
    const struct step *step = &survey->round.steps.items[number];
    return steps_meet(&step->address, &survey->moving) ||
           (!steps_have(&survey->timed, number) && !steps_have(&survey->counted, number) &&
            (mixes(survey, number) ||
             (is_recurrence(&survey->round, number) && !counts(&step->instruction) && !survey->has_sleep)));
}

// The compiler may give a loop over peers and the wait for each of them one header. This is the step to the
// next peer. A loop with an atomic is more likely a table's search for a free slot.
static bool turns_to_next(const struct survey *survey, uint32_t number)
{
    const struct round *round = &survey->round;
    bool leads_poll = false;
    FOR_EACH_STEP (i, &survey->looks) {
        const struct step *look = &round->steps.items[i];
        if (look->instruction.family == FAMILY_ATOMIC)
            return false;
        leads_poll |= look->instruction.accesses->is_strong && steps_have(&look->address, number);
    }
    return leads_poll && is_recurrence(round, number);
}

// Leaves the blocks with such steps out of the next round. False when there are none.
static bool prune(struct survey *survey, bool (*is_work)(const struct survey *, uint32_t))
{
    struct graph *graph = survey->round.graph;
    bool found = false;
    for (uint32_t i = 0; i < survey->round.steps.count; i++) {
        if (!is_work(survey, i))
            continue;
        found = true;
        ARRAY_ADD(&survey->working_blocks,
                  (uint32_t)(graph_block(graph, survey->round.steps.items[i].number) - graph->blocks.items));
    }
    return found;
}

// A way round that passes the work by is idle only if nothing but memory can lead it back to that work.
static bool is_idle(const struct survey *survey)
{
    const struct round *round = &survey->round;
    if (steps_count(&survey->moving) > MOST_COUNTING * (1U + survey->has_clock) ||
        (round->omits_work && survey->has_barrier))
        return false;
    FOR_EACH_STEP (i, &survey->moving)
        if (round->omits_work && round->steps.items[i].leaves && !survey->has_clock)
            return false;
    return true;
}

// Which load is the poll

static bool is_weak(const struct instruction *instruction)
{
    return instruction->family == FAMILY_LOAD && !instruction->accesses->is_strong &&
           instruction->accesses->role != ROLE_MULTIMEM;
}

static bool sweeps(const struct survey *survey, uint32_t look)
{
    const struct step *step = &survey->round.steps.items[look];
    return steps_meet(&step->address, &survey->counted) && !is_weak(&step->instruction) &&
           !survey->round.omits_work;
}

static bool can_be_poll(const struct survey *survey, uint32_t number)
{
    const struct round *round = &survey->round;
    const struct step *look = &round->steps.items[number];
    const struct instruction *instruction = &look->instruction;
    if (graph_block(round->graph, look->number)->loop != survey->loop && !sweeps(survey, number))
        return false;
    for (uint32_t i = 0; instruction->family == FAMILY_LOAD && i < round->steps.count; i++) {
        const struct instruction *store = &round->steps.items[i].instruction;
        if (store->family == FAMILY_STORE && same_place(store->accesses, instruction->accesses))
            return false;
    }
    // Shared memory has no volatile loads. Elsewhere, any store in the loop makes the compiler load again.
    return !is_weak(instruction) ||
           (!survey->has_barrier && (!round->omits_work || (instruction->accesses->space == SPACE_SHARED &&
                                                            !steps_count(&survey->moving))));
}

// It runs only when a counter or a clock says so.
static bool is_occasional(const struct survey *survey, uint32_t look)
{
    const struct round *round = &survey->round;
    struct step_set guards = round_definitions(round, look, round->steps.items[look].instruction.guard.slot);
    if (steps_meet(&guards, &survey->moving))
        return true;
    FOR_EACH_STEP (i, &survey->moving)
        for (size_t way = 0; way < 2 && round->steps.items[i].next[1] != NOWHERE; way++) {
            struct step_set to_it = round_following(round, round->steps.items[i].next[way], 0);
            struct step_set past_it = round_following(round, round->steps.items[i].next[!way], look);
            if (steps_have(&to_it, look) && steps_have(&past_it, 0))
                return true;
        }
    return false;
}

// The thread ends right where the branch leads.
static bool gives_up(const struct round *round, const struct step *step)
{
    struct instruction target = step->instruction;
    if (target.family == FAMILY_BRANCH)
        instruction_at(&round->graph->code,
                       step->next[1] == NOWHERE ? target.target : target.address + INSTRUCTION_SIZE, &target);
    return target.family == FAMILY_EXIT || target.family == FAMILY_TRAP;
}

static bool ends_when_set(const struct exit_test *test)
{
    const struct operand *wanted = &test->tested[0].wanted.operand;
    return test->relation == MODIFIER_NE && wanted->kind == OPERAND_IMMEDIATE && wanted->value == 0;
}

// Higher for a load that is more likely what the loop is for, and 0 for one that has no say in it. An abort
// flag is loaded only now and then, ends the loop when it is not zero, and may end the thread.
static unsigned rank_look(const struct survey *survey, uint32_t look, const struct exit_tests *tests)
{
    const struct round *round = &survey->round;
    const struct instruction *instruction = &round->steps.items[look].instruction;
    bool steers = false, goes_on = false, any_steers = false;
    for (uint32_t i = 0; i < round->steps.count; i++) {
        const struct step *step = &round->steps.items[i];
        if (!step->leaves && step->instruction.family != FAMILY_BRANCH)
            continue;
        any_steers |= steps_meet(&step->data, &survey->looks) || steps_have(&survey->moving, i);
        steers |= steps_have(&step->data, look);
        goes_on |= steps_have(&step->data, look) && step->leaves && !gives_up(round, step);
    }
    // With nothing to end it, a loop that only looks is a wait all the same.
    if (!steers)
        return !any_steers && !round->omits_work && !survey->has_stores && !is_weak(instruction);
    bool qualities[] = {!is_occasional(survey, look),
                        !ends_when_set(tests->items),
                        goes_on,
                        !is_weak(instruction),
                        tests->items->relation != MODIFIER_NONE,
                        instruction->accesses->role != ROLE_MULTIMEM};
    unsigned rank = 1;
    for (size_t i = 0; i < COUNT_OF(qualities); i++)
        rank = rank << 1 | qualities[i];
    return rank;
}

static bool can_leave(const struct round *round, const struct step_set *steps)
{
    FOR_EACH_STEP (i, steps)
        if (round->steps.items[i].leaves)
            return true;
    return false;
}

// Whether what `look` gives does not end the loop itself, but decides whether a round gets to `poll`.
static bool find_hurdle(const struct round *round, uint32_t look, uint32_t poll, struct hurdle *hurdle)
{
    bool found = false;
    for (uint32_t i = 0; look != poll && i < round->steps.count; i++) {
        const struct step *step = &round->steps.items[i];
        if (!steps_have(&step->data, look))
            continue;
        if (step->leaves)
            return false;
        for (unsigned way = 0; !found && way < 2 && step->next[1] != NOWHERE; way++) {
            struct step_set onward = round_following(round, step->next[way], 0),
                            back = round_following(round, step->next[!way], 0);
            found = steps_have(&onward, poll) && !steps_have(&back, poll);
            *hurdle = (struct hurdle){i, way, !can_leave(round, &back)};
        }
    }
    return found;
}

static bool is_sure_hurdle(const struct survey *survey, uint32_t look)
{
    struct hurdle hurdle;
    FOR_EACH_STEP (other, &survey->looks)
        if (find_hurdle(&survey->round, look, other, &hurdle) && hurdle.is_sure && can_be_poll(survey, other))
            return true;
    return false;
}

static bool is_hurdle_before(const struct survey *survey, uint32_t look, uint32_t poll, struct hurdle *hurdle)
{
    const struct step *steps = survey->round.steps.items;
    return look < poll && steps[poll].instruction.family != FAMILY_MBARRIER &&
           (!is_weak(&steps[look].instruction) || is_weak(&steps[poll].instruction)) &&
           can_be_poll(survey, look) && find_hurdle(&survey->round, look, poll, hurdle);
}

// Unrolling repeats a load, which still polls one word.
static void add_poll(struct wait_loop *wait, const struct exit_tests *tests)
{
    struct slot_set address = address_slots(&tests->items->access);
    bool is_new = true;
    for (unsigned i = 0; i < wait->tests.count && slots_first_common(&address, &wait->writes) == SLOT_COUNT;
         i++)
        is_new &= !same_place(&wait->tests.items[i].access, &tests->items->access);
    wait->loads += is_new;
    for (unsigned i = 0; i < tests->count && wait->tests.count < MOST_EXIT_TESTS; i++)
        wait->tests.items[wait->tests.count++] = tests->items[i];
}

// The loads that rank highest.
static struct step_set find_polls(const struct survey *survey, const struct step_set *changing)
{
    struct step_set polls = {0};
    unsigned best = 1;
    FOR_EACH_STEP (look, &survey->looks) {
        struct exit_tests tests;
        if (!can_be_poll(survey, look) || is_sure_hurdle(survey, look))
            continue;
        exit_tests_find(&survey->round, look, changing, &tests);
        unsigned rank = rank_look(survey, look, &tests);
        if (rank > best)
            polls = (struct step_set){0};
        if (rank >= best)
            steps_add(&polls, look);
        best = MAX(best, rank);
    }
    return polls;
}

static bool choose_poll(const struct survey *survey, struct wait_loop *wait)
{
    const struct round *round = &survey->round;
    struct step_set changing = survey->looks;
    steps_add_all(&changing, &survey->moving);
    steps_add_all(&changing, &survey->counted);
    struct step_set polls = find_polls(survey, &changing);
    uint32_t first = steps_next(&polls, 0);
    if (first == NOWHERE)
        return false;
    *wait = (struct wait_loop){round->steps.items[first].instruction, .writes = round->writes};
    FOR_EACH_STEP (look, &survey->looks) {
        struct exit_tests tests;
        struct hurdle hurdle;
        if (steps_have(&polls, look))
            exit_tests_find(round, look, &changing, &tests);
        else if (!is_hurdle_before(survey, look, first, &hurdle) ||
                 !exit_tests_at_hurdle(round, look, &changing, hurdle, &tests))
            continue;
        add_poll(wait, &tests);
    }
    wait->sweeps = sweeps(survey, first);
    slots_add_all(&wait->writes, &round->borrowed);
    wait->step_count = (uint32_t)round->steps.count;
    for (uint32_t i = 0; i < wait->step_count; i++)
        wait->addresses[i] = round->steps.items[i].instruction.address;
    return true;
}

static bool may_hold_wait(const struct round *round, uint32_t number)
{
    bool has_number = false, has_look = false;
    for (size_t i = 0; i < round->steps.count; i++) {
        has_number |= round->steps.items[i].number == number;
        has_look |= looks(&round->steps.items[i].instruction);
    }
    return has_number && has_look;
}

// The wait may be only a part of the loop, as in a worker that goes round until it is given a task.
static bool find_wait(struct round empty, uint32_t loop, uint32_t number, bool may_turn,
                      struct wait_loop *wait)
{
    struct survey survey = {.loop = loop};
    bool is_pure = false;
    for (unsigned i = 0; !is_pure && i < MOST_PRUNINGS; i++) {
        free(survey.round.steps.items);
        survey.round = empty;
        if (!round_find(&survey.round, loop, admits, &survey) || !may_hold_wait(&survey.round, number))
            break;
        round_trace(&survey.round);
        find_changes(&survey);
        // What moves may stand still once the blocks with effects are gone.
        is_pure = !prune(&survey, has_effect) && !(may_turn && prune(&survey, turns_to_next)) &&
                  !prune(&survey, moves_on);
    }
    bool is_wait = is_pure && is_idle(&survey) && choose_poll(&survey, wait);
    free(survey.round.steps.items);
    free(survey.working_blocks.items);
    return is_wait;
}

bool wait_loop_at(struct graph *graph, const struct callees *callees, uint64_t address,
                  struct wait_loop *wait)
{
    struct round empty = {graph, callees};
    uint32_t number = graph_number(graph, address);
    const struct basic_block *block = number == NOWHERE ? NULL : graph_block(graph, number);
    if (!block || block->loop == NOWHERE ||
        !admits(&(struct survey){empty}, (uint32_t)(block - graph->blocks.items)))
        return false;
    for (uint32_t loop = block->loop; loop != NOWHERE; loop = graph->loops.items[loop].parent)
        if (find_wait(empty, loop, number, false, wait) ||
            (loop == block->loop && find_wait(empty, loop, number, true, wait)))
            return true;
    return false;
}
