#include "sass/graph.h"

#include "sass/encoding.h"
#include "sass/loops.h"

enum { MARK_LEADER = 1, MARK_ENTRY = 2, MARK_REJOINED = 4, MARK_JUMP = 8 };

uint32_t graph_number(const struct graph *graph, uint64_t address)
{
    uint64_t offset = address - graph->code.address;
    return offset % INSTRUCTION_SIZE == 0 && offset / INSTRUCTION_SIZE < graph->instruction_count
               ? (uint32_t)(offset / INSTRUCTION_SIZE)
               : NOWHERE;
}

void graph_decode(const struct graph *graph, uint32_t number, struct instruction *instruction)
{
    instruction_at(&graph->code, graph->code.address + (uint64_t)number * INSTRUCTION_SIZE, instruction);
}

struct basic_block *graph_block(const struct graph *graph, uint32_t number)
{
    struct basic_block *block = graph->blocks.items;
    for (size_t count = graph->blocks.count; count > 1; count -= count / 2)
        block += block[count / 2].first <= number ? count / 2 : 0;
    return block;
}

static uint32_t block_at(const struct graph *graph, uint64_t address)
{
    uint32_t number = graph_number(graph, address);
    return number == NOWHERE ? NOWHERE : (uint32_t)(graph_block(graph, number) - graph->blocks.items);
}

static bool is_jump(enum family family)
{
    return family == FAMILY_BRANCH || family == FAMILY_INDIRECT_BRANCH || family == FAMILY_RETURN ||
           family == FAMILY_EXIT;
}

static void mark_targets(struct graph *graph, uint32_t number)
{
    struct instruction instruction;
    graph_decode(graph, number, &instruction);
    enum family family = instruction.family;
    uint32_t target = instruction.has_target ? graph_number(graph, instruction.target) : NOWHERE;
    graph->has_unknown_jumps |= family == FAMILY_UNKNOWN || family == FAMILY_INDIRECT_BRANCH;
    if (is_jump(family)) {
        graph->marks[number] |= MARK_JUMP;
        graph->marks[number + 1] |= MARK_LEADER;
    }
    if (target != NOWHERE)
        graph->marks[target] |= MARK_LEADER | (family == FAMILY_CALL      ? MARK_ENTRY
                                               : family == FAMILY_CONTROL ? MARK_REJOINED
                                                                          : 0);
}

// Shipped functions have up to a million instructions, so only those that steer are decoded.
static void mark_leaders(struct graph *graph)
{
    enum { UNSEEN, STEERS, PASSES };
    uint8_t kinds[1 << (OPCODE_BITS + FORM_BITS)] = {UNSEEN};
    graph->marks[0] = MARK_LEADER | MARK_ENTRY;
    for (uint32_t i = 0; i < graph->instruction_count; i++) {
        unsigned low_bits =
            load_unsigned(graph->code.bytes.bytes + (size_t)i * INSTRUCTION_SIZE, 2) % COUNT_OF(kinds);
        if (kinds[low_bits] == UNSEEN) {
            const struct opcode *opcode = opcode_find(low_bits, graph->code.sm);
            kinds[low_bits] =
                !opcode || is_jump(opcode->family) || opcode->flags & RELATIVE_TARGET ? STEERS : PASSES;
        }
        if (kinds[low_bits] == STEERS)
            mark_targets(graph, i);
    }
}

static bool find_blocks(struct graph *graph)
{
    for (uint32_t first = 0, end; first < graph->instruction_count; first = end) {
        for (end = first + 1; end < graph->instruction_count && !(graph->marks[end] & MARK_LEADER);)
            end++;
        struct basic_block *block = ARRAY_PUSH(&graph->blocks);
        if (!block)
            return false;
        *block = (struct basic_block){
            .first = first,
            .end = end,
            .successors = {end < graph->instruction_count ? (uint32_t)graph->blocks.count : NOWHERE, NOWHERE},
            .loop = NOWHERE,
            .next_in_nest = NOWHERE,
            .is_entry = graph->marks[first] & MARK_ENTRY,
            .is_rejoined = graph->marks[first] & MARK_REJOINED,
            .poll = NOWHERE,
        };
    }
    return true;
}

static void find_successors(struct graph *graph)
{
    for (size_t i = 0; i < graph->blocks.count; i++) {
        struct basic_block *block = &graph->blocks.items[i];
        if (!(graph->marks[block->end - 1] & MARK_JUMP))
            continue;
        struct instruction jump;
        graph_decode(graph, block->end - 1, &jump);
        if (!jump.falls_through)
            block->successors[0] = NOWHERE;
        if (jump.has_target)
            block->successors[1] = block_at(graph, jump.target);
        block->jumps_anywhere = jump.family == FAMILY_INDIRECT_BRANCH;
    }
}

static bool find_predecessors(struct graph *graph)
{
    struct basic_block *blocks = graph->blocks.items;
    size_t edges = graph->blocks.count * 2;
    if (!(graph->predecessors = calloc(edges + 1, sizeof *graph->predecessors)))
        return false;
    for (size_t i = 0; i < edges; i++)
        if (blocks[i / 2].successors[i % 2] != NOWHERE)
            blocks[blocks[i / 2].successors[i % 2]].predecessor_count++;
    // Each list is filled from its end.
    for (uint32_t i = 0, end = 0; i < graph->blocks.count; i++)
        blocks[i].first_predecessor = end += blocks[i].predecessor_count;
    for (size_t i = edges; i-- > 0;)
        if (blocks[i / 2].successors[i % 2] != NOWHERE)
            graph->predecessors[--blocks[blocks[i / 2].successors[i % 2]].first_predecessor] =
                (uint32_t)(i / 2);
    return true;
}

static bool fill(struct graph *graph)
{
    size_t count = graph->instruction_count, room = MIN(count, MOST_SEARCHED) + 1;
    graph->marks = calloc(count + 1, sizeof *graph->marks);
    graph->found = malloc(room * sizeof *graph->found);
    graph->pending = malloc(room * sizeof *graph->pending);
    if (!graph->marks || !graph->found || !graph->pending)
        return false;
    mark_leaders(graph);
    if (!find_blocks(graph))
        return false;
    find_successors(graph);
    memset(graph->marks, 0, count + 1);
    return find_predecessors(graph) && loops_find(graph);
}

struct graph *graph_build(const struct code *code)
{
    // Edges are counted in 32 bits. No memory would hold the graph of 32 GiB of code.
    size_t count = sm_is_decoded(code->sm) ? code->bytes.size / INSTRUCTION_SIZE : 0;
    struct graph *graph = count < INT32_MAX ? malloc(sizeof *graph) : NULL;
    if (!graph)
        return NULL;
    *graph = (struct graph){.code = *code, .instruction_count = (uint32_t)count};
    if (fill(graph))
        return graph;
    graph_free(graph);
    return NULL;
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;
    free(graph->blocks.items);
    free(graph->predecessors);
    free(graph->loops.items);
    free(graph->marks);
    free(graph->found);
    free(graph->pending);
    free(graph);
}

bool graph_may_jump_to(const struct graph *graph, uint64_t address)
{
    uint32_t number = graph_number(graph, address), index = block_at(graph, address);
    if (graph->has_unknown_jumps || number == NOWHERE || graph->blocks.items[index].first != number)
        return graph->has_unknown_jumps;
    const struct basic_block *block = &graph->blocks.items[index];
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        const struct basic_block *source =
            &graph->blocks.items[graph->predecessors[block->first_predecessor + i]];
        // Compilers put a branch to itself after the last instruction.
        if (source->successors[1] == index && source->end - 1 != number)
            return true;
    }
    return block->is_entry || block->is_rejoined;
}
