#include "sass/passage.h"

#include "sass/paths.h"

static struct passage judge(const struct graph *graph, struct paths paths, const struct slot_set *slots)
{
    struct passage passage = {.outcome = PASSAGE_UNTOUCHED};
    struct slot_set results = {0};
    for (size_t i = 0; i < paths.count; i++) {
        struct instruction instruction;
        graph_decode(graph, paths.instructions[i], &instruction);
        enum family family = instruction.family;
        if (family == FAMILY_UNKNOWN || family == FAMILY_CALL ||
            (family == FAMILY_INDIRECT_BRANCH && graph_block(graph, paths.instructions[i])->jumps_anywhere))
            return (struct passage){PASSAGE_UNKNOWN_CODE, instruction, SLOT_COUNT};
        struct slot_set written = instruction_writes(&instruction), read = instruction_reads(&instruction);
        // An instruction waits for the results that it reads, so the first one has delivered.
        if (passage.outcome == PASSAGE_WRITTEN_BY_FIRST && slots_first_common(&read, &results) != SLOT_COUNT)
            return (struct passage){PASSAGE_WRITTEN, passage.culprit, passage.slot};
        unsigned slot = slots_first_common(&written, slots);
        if (slot == SLOT_COUNT)
            continue;
        if (i > 0 || paths.returns_to_start)
            return (struct passage){PASSAGE_WRITTEN, instruction, slot};
        passage = (struct passage){PASSAGE_WRITTEN_BY_FIRST, instruction, slot};
        results = written;
    }
    return passage;
}

struct passage passage_between(struct graph *graph, uint64_t from, uint64_t to, const struct slot_set *slots)
{
    struct route route = {graph_number(graph, from), graph_number(graph, to), .limit = MOST_SEARCHED};
    if (route.from == NOWHERE)
        return (struct passage){.outcome = PASSAGE_NO_PATH};
    struct paths paths = from == to ? (struct paths){&route.from, 1} : paths_between(graph, &route);
    if (paths.gave_up || paths.count == 0)
        return (struct passage){.outcome = PASSAGE_NO_PATH};
    return judge(graph, paths, slots);
}

struct passage passage_around(struct graph *graph, uint64_t address, const struct slot_set *slots)
{
    uint32_t number = graph_number(graph, address);
    if (number == NOWHERE || (graph_block(graph, number)->loop == NOWHERE && !graph->has_unknown_jumps))
        return (struct passage){.outcome = PASSAGE_UNTOUCHED};
    struct paths paths = paths_between(graph, &(struct route){number, number, .limit = MOST_SEARCHED});
    return paths.gave_up ? (struct passage){.outcome = PASSAGE_NO_PATH} : judge(graph, paths, slots);
}

static bool is_same_place(const struct memory_operand *a, const struct memory_operand *b)
{
    return a->space == b->space && a->base == b->base && a->uniform == b->uniform && a->scale == b->scale &&
           a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}

bool load_is_stored_over(const struct graph *graph, uint32_t load, uint32_t stop)
{
    enum { FURTHEST = 256 };
    struct instruction first, one;
    graph_decode(graph, load, &first);
    struct slot_set address = address_slots(first.accesses);
    for (uint32_t i = load; i != stop && i < MIN(load + FURTHEST, graph->instruction_count); i++) {
        graph_decode(graph, i, &one);
        for (unsigned j = 0; j < one.access_count; j++)
            if (one.accesses[j].kind != ACCESS_READ && is_same_place(&one.accesses[j], first.accesses))
                return true;
        struct slot_set written = instruction_writes(&one);
        if (slots_first_common(&written, &address) != SLOT_COUNT)
            return false;
    }
    return false;
}
