#include "sass/paths.h"

enum { MARK_FOUND = 1, MARK_ON_PATH = 2 };

// A queue that takes each instruction once, and marks it.
struct queue {
    struct graph *graph;
    uint32_t *items;
    uint32_t count, limit;
    uint8_t needs, gives;
    bool overflowed;
};

static void enqueue(struct queue *queue, uint32_t number)
{
    uint8_t *mark = &queue->graph->marks[number];
    if (*mark != queue->needs)
        return;
    if (queue->count == queue->limit) {
        queue->overflowed = true;
        return;
    }
    *mark = queue->gives;
    queue->items[queue->count++] = number;
}

static void enqueue_predecessors(struct queue *queue, uint32_t number)
{
    const struct graph *graph = queue->graph;
    const struct basic_block *block = graph_block(graph, number);
    if (number != block->first)
        enqueue(queue, number - 1);
    for (uint32_t i = 0; number == block->first && i < block->predecessor_count; i++)
        enqueue(queue, graph->blocks.items[graph->predecessors[block->first_predecessor + i]].end - 1);
}

static void enqueue_admitted(struct queue *queue, const struct route *route, uint32_t number)
{
    struct instruction instruction;
    if (route->admits && !queue->graph->marks[number]) {
        graph_decode(queue->graph, number, &instruction);
        if (!route->admits(&instruction))
            return;
    }
    enqueue(queue, number);
}

struct paths paths_between(struct graph *graph, const struct route *route)
{
    struct queue found = {graph, graph->found, .limit = route->limit, .gives = MARK_FOUND};
    struct queue on_path = {graph, graph->pending, 0, route->limit, MARK_FOUND, MARK_ON_PATH};
    struct paths paths = {graph->found};
    enqueue_admitted(&found, route, route->from);
    for (uint32_t i = 0; i < found.count; i++) {
        uint32_t number = found.items[i];
        const struct basic_block *block = graph_block(graph, number);
        bool is_last = number + 1 == block->end;
        for (uint32_t j = 0; j < (is_last ? successor_count(block) : 1); j++) {
            if (is_last && successor(graph, block, j) == NOWHERE)
                continue;
            uint32_t next = is_last ? graph->blocks.items[successor(graph, block, j)].first : number + 1;
            paths.returns_to_start |= next == route->from;
            if (next == route->to)
                enqueue(&on_path, number);
            else
                enqueue_admitted(&found, route, next);
        }
        if (is_last && block->jumps_anywhere)
            enqueue(&on_path, number);
    }
    for (uint32_t i = 0; i < on_path.count; i++)
        enqueue_predecessors(&on_path, on_path.items[i]);
    for (uint32_t i = 0; i < found.count; i++) {
        uint32_t number = found.items[i];
        if (graph->marks[number] == MARK_ON_PATH)
            graph->found[paths.count++] = number;
        graph->marks[number] = 0;
    }
    paths.gave_up = found.overflowed;
    return paths;
}

static void search_before(struct queue *queue, uint32_t number, struct definitions *definitions)
{
    const struct basic_block *block = graph_block(queue->graph, number);
    definitions->reaches_entry |=
        number == block->first && (block->is_entry || block->predecessor_count == 0);
    enqueue_predecessors(queue, number);
}

struct definitions definitions_reaching(struct graph *graph, uint32_t number, unsigned slot, uint32_t limit)
{
    struct queue searched = {graph, graph->pending, .limit = limit, .gives = MARK_FOUND};
    struct definitions definitions = {graph->found};
    search_before(&searched, number, &definitions);
    for (uint32_t i = 0; i < searched.count; i++) {
        struct instruction instruction;
        graph_decode(graph, searched.items[i], &instruction);
        struct slot_set written = instruction_writes(&instruction);
        if (slots_have(&written, slot))
            graph->found[definitions.count++] = searched.items[i];
        if (!slots_have(&written, slot) || !always_holds(instruction.guard))
            search_before(&searched, searched.items[i], &definitions);
    }
    for (uint32_t i = 0; i < searched.count; i++)
        graph->marks[searched.items[i]] = 0;
    definitions.gave_up = searched.overflowed;
    return definitions;
}
