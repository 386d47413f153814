#include "sass/waits.h"

#include "sass/paths.h"

enum { MOST_AROUND_LOOP = 512 };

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
        return instruction->falls_through;
    case FAMILY_MBARRIER:
        return instruction->waits;
    case FAMILY_STORE: // unoptimized code keeps its variables on the stack
        return stores_to_stack(instruction);
    default:
        return instruction->operation == OPERATION_MOVE;
    }
}

// An ordinary load in a loop reads on through an array. One that polls is volatile, or stays in place.
static bool polls(const struct instruction *instruction, const struct slot_set *written_in_loop)
{
    const struct memory_operand *access = instruction->accesses;
    if (instruction->family == FAMILY_MBARRIER || access->is_strong)
        return true;
    if (instruction->access_count == 0 || instruction->destination_count == 0 ||
        (access->kind == ACCESS_READ && access->space != SPACE_SHARED))
        return false;
    struct slot_set address = address_slots(access);
    return slots_first_common(&address, written_in_loop) == SLOT_COUNT;
}

// The wait is all that lies on a way from the branch back to itself, and does no work. It may be only a part
// of the graph's loop.
static void mark_wait(struct graph *graph, uint32_t branch)
{
    struct paths paths =
        paths_between(graph, &(struct route){branch, branch, does_no_work, MOST_AROUND_LOOP});
    struct instruction instruction;
    struct slot_set written = {0};
    for (size_t i = 0; i < paths.count; i++) {
        graph_decode(graph, paths.instructions[i], &instruction);
        struct slot_set more = instruction_writes(&instruction);
        slots_add_all(&written, &more);
    }
    uint32_t poll = NOWHERE;
    for (size_t i = 0; i < paths.count; i++) {
        if (paths.instructions[i] > poll)
            continue;
        graph_decode(graph, paths.instructions[i], &instruction);
        if (polls(&instruction, &written))
            poll = paths.instructions[i];
    }
    for (size_t i = 0; poll != NOWHERE && i < paths.count; i++)
        graph_block(graph, paths.instructions[i])->poll = poll;
}

// Every way round has a branch that goes back.
static void mark_waits(struct graph *graph, struct loop *outermost)
{
    const struct basic_block *blocks = graph->blocks.items;
    for (uint32_t i = outermost->first_in_nest; i != NOWHERE; i = blocks[i].next_in_nest)
        if (blocks[i].successors[1] <= i)
            mark_wait(graph, blocks[i].end - 1);
    outermost->is_searched = true;
}

bool wait_loop_at(struct graph *graph, uint64_t address, struct instruction *poll)
{
    uint32_t number = graph_number(graph, address);
    const struct basic_block *block = number == NOWHERE ? NULL : graph_block(graph, number);
    if (!block || block->loop == NOWHERE)
        return false;
    struct loop *outermost = &graph->loops.items[graph->loops.items[block->loop].outermost];
    if (!outermost->is_searched)
        mark_waits(graph, outermost);
    if (block->poll != NOWHERE)
        graph_decode(graph, block->poll, poll);
    return block->poll != NOWHERE;
}
