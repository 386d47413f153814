#include "sass/loops.h"

#include "base/heap.h"

// A block's place in a depth-first search. Its descendants are numbered from `number` to `last`.
struct visit {
    uint32_t number, last; // from 1
    uint32_t edges_tried;
};

struct search {
    struct graph *graph;
    struct visit *visits;
    uint32_t *order, *stack;
    uint32_t count;
};

static void search_from(struct search *search, uint32_t root)
{
    size_t depth = 0;
    for (uint32_t next = root;;) {
        if (next != NOWHERE && !search->visits[next].number) {
            search->order[search->count++] = search->stack[depth++] = next;
            search->visits[next].number = search->count;
        }
        if (depth == 0)
            return;
        uint32_t block = search->stack[depth - 1];
        struct visit *visit = &search->visits[block];
        if (visit->edges_tried < successor_count(&search->graph->blocks.items[block])) {
            next = successor(search->graph, &search->graph->blocks.items[block], visit->edges_tried++);
        } else {
            visit->last = search->count;
            depth--;
        }
    }
}

// Gives the loop every descendant of the header that leads back to it through descendants. False if none
// does.
static bool gather(struct search *search, uint32_t header, uint32_t loop)
{
    struct basic_block *blocks = search->graph->blocks.items;
    const struct visit *top = &search->visits[header];
    size_t depth = 0;
    for (search->stack[depth++] = header; depth;) {
        const struct basic_block *block = &blocks[search->stack[--depth]];
        for (uint32_t i = 0; i < block->predecessor_count; i++) {
            uint32_t source = search->graph->predecessors[block->first_predecessor + i];
            uint32_t number = search->visits[source].number;
            if (number < top->number || number > top->last || blocks[source].loop == loop)
                continue;
            blocks[header].loop = loop;
            if (source != header)
                search->stack[depth++] = source;
            blocks[source].loop = loop;
        }
    }
    return blocks[header].loop == loop;
}

// Outer headers come first in the order of the search, so inner loops take their blocks from them.
static bool add_loops(struct search *search)
{
    struct graph *graph = search->graph;
    for (uint32_t i = 0; i < search->count; i++) {
        uint32_t header = search->order[i], number = (uint32_t)graph->loops.count;
        struct loop loop = {header, graph->blocks.items[header].loop, .outermost = number,
                            .first_in_nest = NOWHERE, .depth = 1};
        if (loop.parent != NOWHERE) {
            loop.outermost = graph->loops.items[loop.parent].outermost;
            loop.depth += graph->loops.items[loop.parent].depth;
        }
        if (loop.depth > DEEPEST_LOOP || !gather(search, header, number))
            continue;
        if (!ARRAY_PUSH(&graph->loops))
            return false;
        graph->loops.items[number] = loop;
    }
    return true;
}

static void link_nests(struct graph *graph)
{
    for (size_t i = graph->blocks.count; i-- > 0;) {
        struct basic_block *block = &graph->blocks.items[i];
        if (block->loop == NOWHERE)
            continue;
        struct loop *outermost = &graph->loops.items[graph->loops.items[block->loop].outermost];
        block->next_in_nest = outermost->first_in_nest;
        outermost->first_in_nest = (uint32_t)i;
    }
}

bool loops_find(struct graph *graph)
{
    size_t count = graph->blocks.count;
    struct search search = {graph, heap_alloc(count + 1, sizeof *search.visits),
                            heap_alloc(count + 1, sizeof *search.order),
                            heap_alloc(count + 1, sizeof *search.stack)};
    bool ok = search.visits && search.order && search.stack;
    for (uint32_t i = 0; ok && i < count; i++)
        search_from(&search, i);
    ok = ok && add_loops(&search);
    if (ok)
        link_nests(graph);
    free(search.visits);
    free(search.order);
    free(search.stack);
    return ok;
}
