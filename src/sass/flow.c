#include "sass/flow.h"

#include "base/map.h"

// Searches give up beyond this many instructions.
enum { MOST_ON_PASSAGE = 1 << 16, MOST_AROUND_LOOP = 512 };

uint64_t branch_target(const struct instruction *instruction)
{
    uint64_t words = (uint64_t)signed_field(instruction, 34, 48);
    if (instruction->sm >= 90)
        words = words << 8 | field(instruction, 16, 8);
    return instruction->address + INSTRUCTION_SIZE + words * 4;
}

bool falls_through(const struct instruction *instruction)
{
    enum { FORM_PLAIN = 4 };
    enum family family = instruction->family;
    if (family != FAMILY_BRANCH && family != FAMILY_INDIRECT_BRANCH && family != FAMILY_EXIT &&
        family != FAMILY_RETURN)
        return true;
    // Besides its guard, a jump has a second predicate, and may depend on whether the warp has diverged.
    bool conditional =
        !always_holds(instruction_guard(instruction)) || field(instruction, 87, 4) != TRUE_PREDICATE;
    return conditional ||
           (family == FAMILY_BRANCH && (instruction->form != FORM_PLAIN || field(instruction, 32, 2)));
}

bool instruction_waits(const struct instruction *instruction)
{
    enum { BAR_ARRIVE = 1, FORM_CLUSTER_WAIT = 6, FORM_PHASE_CHECK = 2 };
    switch (instruction->family) {
    case FAMILY_BLOCK_BARRIER:
        return field(instruction, 77, 2) != BAR_ARRIVE;
    case FAMILY_CLUSTER_BARRIER:
        return instruction->form == FORM_CLUSTER_WAIT;
    case FAMILY_MBARRIER:
        return instruction->operation == OP_SYNCS && instruction->form == FORM_PHASE_CHECK;
    default:
        return false;
    }
}

struct node {
    struct instruction instruction;
    struct edge *sources;
    struct node *next_found, *next_pending;
    bool leads_to_goal;
};

struct edge {
    struct node *source;
    struct edge *next;
};

// The instructions that can be reached from a start without passing the goal.
struct graph {
    const struct code *code;
    bool (*admits)(const struct instruction *);
    struct map by_address;
    struct arena arena;
    struct node *first, *last; // in the order found, so the nearest come first
    struct node goal;
    size_t room;
    bool gave_up;
};

static struct node *reach(struct graph *graph, uint64_t address)
{
    struct node *node = map_get(&graph->by_address, &address, sizeof address);
    struct instruction instruction;
    if (node || !instruction_at(graph->code, address, &instruction) ||
        (graph->admits && !graph->admits(&instruction)))
        return node;
    node = graph->room ? map_put_new(&graph->by_address, &address, sizeof address, sizeof *node) : NULL;
    if (!node) {
        graph->gave_up = true;
        return NULL;
    }
    graph->room--;
    node->instruction = instruction;
    *(graph->last ? &graph->last->next_found : &graph->first) = node;
    graph->last = node;
    return node;
}

static void add_edge(struct graph *graph, struct node *source, uint64_t address, uint64_t goal)
{
    struct node *target = address == goal ? &graph->goal : reach(graph, address);
    struct edge *edge = target ? ARENA_NEW(&graph->arena, struct edge, 1) : NULL;
    graph->gave_up |= target && !edge;
    if (edge) {
        *edge = (struct edge){source, target->sources};
        target->sources = edge;
    }
}

static void mark_paths_to_goal(struct graph *graph)
{
    for (struct node *pending = &graph->goal; pending;) {
        struct node *node = pending;
        pending = node->next_pending;
        for (struct edge *edge = node->sources; edge; edge = edge->next)
            if (!edge->source->leads_to_goal) {
                edge->source->leads_to_goal = true;
                edge->source->next_pending = pending;
                pending = edge->source;
            }
    }
}

static void explore(struct graph *graph, uint64_t start, uint64_t goal)
{
    for (struct node *node = reach(graph, start); node; node = node->next_found) {
        const struct instruction *instruction = &node->instruction;
        if (falls_through(instruction))
            add_edge(graph, node, instruction->address + INSTRUCTION_SIZE, goal);
        if (instruction->family == FAMILY_BRANCH)
            add_edge(graph, node, branch_target(instruction), goal);
        else if (instruction->family == FAMILY_INDIRECT_BRANCH) // it can go anywhere
            add_edge(graph, node, goal, goal);
    }
    mark_paths_to_goal(graph);
}

static void graph_free(struct graph *graph)
{
    map_free(&graph->by_address, NULL);
    arena_free(&graph->arena);
}

static struct passage judge_passage(const struct graph *graph, bool stood_still, const struct slot_set *slots)
{
    struct passage passage = {.outcome = PASSAGE_UNTOUCHED};
    if (!graph->first || (!stood_still && (graph->gave_up || !graph->first->leads_to_goal)))
        return (struct passage){.outcome = PASSAGE_NO_PATH};
    for (const struct node *node = graph->first; node; node = node->next_found) {
        if (node != graph->first && !node->leads_to_goal)
            continue;
        enum family family = node->instruction.family;
        if (family == FAMILY_UNKNOWN || family == FAMILY_CALL || family == FAMILY_INDIRECT_BRANCH)
            return (struct passage){PASSAGE_UNKNOWN_CODE, node->instruction, SLOT_COUNT};
        struct slot_set written = instruction_writes(&node->instruction);
        unsigned slot = slots_first_common(&written, slots);
        if (slot == SLOT_COUNT)
            continue;
        // The first instruction is its own successor if a loop leads back to it.
        if (node != graph->first || node->sources)
            return (struct passage){PASSAGE_WRITTEN, node->instruction, slot};
        passage = (struct passage){PASSAGE_WRITTEN_BY_FIRST, node->instruction, slot};
    }
    return passage;
}

struct passage flow_passage(const struct code *code, uint64_t from, uint64_t to, const struct slot_set *slots)
{
    struct graph graph = {.code = code, .room = MOST_ON_PASSAGE};
    if (from == to)
        reach(&graph, from);
    else
        explore(&graph, from, to);
    struct passage passage = judge_passage(&graph, from == to, slots);
    graph_free(&graph);
    return passage;
}

static bool does_no_work(const struct instruction *instruction)
{
    switch (instruction->family) {
    case FAMILY_INTEGER:
    case FAMILY_LOAD:
    case FAMILY_ATOMIC:
    case FAMILY_WARP_SYNC:
    case FAMILY_CONTROL:
    case FAMILY_BRANCH:
        return true;
    case FAMILY_EXIT:
        return falls_through(instruction);
    case FAMILY_MBARRIER:
        return instruction_waits(instruction);
    case FAMILY_STORE: // unoptimized code keeps its variables on the stack
        return instruction->operation == OP_STL;
    case FAMILY_FLOAT: // how compilers load some constants
        return (instruction->operation == OP_HFMA2 || instruction->operation == OP_HFMA2_MMA) &&
               register_slot(instruction, FIELD_A) == SLOT_COUNT;
    default:
        return false;
    }
}

// An ordinary load in a loop reads on through an array. One that polls is volatile, or stays in place.
static bool polls(const struct instruction *instruction, const struct slot_set *written_in_loop)
{
    struct memory_operand operands[MOST_OPERANDS];
    if (instruction->family == FAMILY_MBARRIER || load_is_strong(instruction))
        return true;
    if (!instruction_operands(instruction, operands) || operands->kind == ACCESS_WRITE ||
        operands->space == SPACE_CONSTANT || operands->space == SPACE_LOCAL)
        return false;
    if (operands->kind == ACCESS_READ
            ? operands->space != SPACE_SHARED
            : instruction->operation == OP_RED || instruction->operation == OP_RED_FLOAT)
        return false;
    struct slot_set address = operand_slots(operands);
    return slots_first_common(&address, written_in_loop) == SLOT_COUNT;
}

// The loop is all that lies on a way from the branch back to itself.
static void add_wait_loop(const struct code *code, uint64_t branch, waiting_instructions *list)
{
    struct graph graph = {.code = code, .admits = does_no_work, .room = MOST_AROUND_LOOP};
    explore(&graph, branch, branch);
    struct slot_set written = {0};
    for (const struct node *node = graph.first; node; node = node->next_found) {
        struct slot_set more = node->leads_to_goal ? instruction_writes(&node->instruction) : written;
        for (size_t i = 0; i < COUNT_OF(more.words); i++)
            written.words[i] |= more.words[i];
    }
    uint64_t poll = UINT64_MAX;
    for (const struct node *node = graph.first; node; node = node->next_found)
        if (node->leads_to_goal && node->instruction.address < poll && polls(&node->instruction, &written))
            poll = node->instruction.address;
    for (const struct node *node = graph.first; node && poll != UINT64_MAX; node = node->next_found)
        if (node->leads_to_goal && ARRAY_PUSH(list))
            list->items[list->count - 1] = (struct waiting_instruction){node->instruction.address, poll};
    graph_free(&graph);
}

waiting_instructions flow_wait_loops(const struct code *code)
{
    waiting_instructions list = {0};
    struct instruction instruction;
    // Every loop has a branch that goes back.
    for (uint64_t at = code->address; instruction_at(code, at, &instruction); at += INSTRUCTION_SIZE)
        if (instruction.family == FAMILY_BRANCH && branch_target(&instruction) < at)
            add_wait_loop(code, at, &list);
    ARRAY_SORT(&list, compare_leading_u64);
    return list;
}
