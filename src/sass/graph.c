#include "sass/graph.h"

#include "base/heap.h"
#include "sass/encoding.h"
#include "sass/loops.h"

// An instruction that leaves the straight way, or names another.
struct jump {
    uint32_t source, target;
    enum family family;
    bool falls_through;
};
typedef ARRAY(struct jump) jumps;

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

enum family graph_family(const struct graph *graph, uint32_t number)
{
    return reader_at(&graph->code, (uint64_t)number * INSTRUCTION_SIZE).opcode->family;
}

static uint32_t block_from(const struct graph *graph, uint32_t block, uint32_t number)
{
    while (block + 1 < graph->blocks.count && graph->blocks.items[block].end <= number)
        block++;
    return block;
}

struct basic_block *graph_block(const struct graph *graph, uint32_t number)
{
    return graph->blocks.items +
           block_from(graph, graph->signposts[MIN(number, graph->instruction_count) / SIGNPOST_GAP], number);
}

bool graph_loop_holds(const struct graph *graph, uint32_t loop, const struct basic_block *block)
{
    uint32_t inner = block->loop;
    while (inner != NOWHERE && inner != loop)
        inner = graph->loops.items[inner].parent;
    return inner == loop;
}

// Shipped functions are huge, so each kind of instruction that does not steer is looked up only once.
static bool find_jumps(struct graph *graph, jumps *list)
{
    bool passes[1 << (OPCODE_BITS + FORM_BITS)] = {false};
    for (uint32_t i = 0; i < graph->instruction_count; i++) {
        uint64_t offset = (uint64_t)i * INSTRUCTION_SIZE;
        size_t kind = load_unsigned(graph->code.bytes.bytes + offset, 2) % COUNT_OF(passes);
        if (passes[kind])
            continue;
        struct reader reader = reader_at(&graph->code, offset);
        struct steering steering = decode_steering(&reader, graph->code.address + offset);
        enum family family = reader.opcode->family;
        graph->has_unknown_jumps |= family == FAMILY_UNKNOWN;
        if ((passes[kind] = !is_jump(family) && !steering.has_target))
            continue;
        if (!ARRAY_PUSH(list))
            return false;
        list->items[list->count - 1] =
            (struct jump){i, steering.has_target ? graph_number(graph, steering.target) : NOWHERE, family,
                          steering.falls_through};
    }
    return true;
}

static int compare_jumps(const void *left, const void *right)
{
    const struct jump *a = left, *b = right;
    return a->source != b->source ? COMPARE(a->source, b->source) : COMPARE(a->target, b->target);
}

// Each case becomes a jump of its own, just before its branch's. If one makes no sense, none is believed.
static bool add_cases(struct graph *graph, const struct code_notes *notes, jumps *list)
{
    size_t count = list->count;
    for (size_t i = 0; i < notes->cases.count; i++) {
        uint32_t source = graph_number(graph, graph->code.address + notes->cases.items[i].branch),
                 target = graph_number(graph, graph->code.address + notes->cases.items[i].target);
        if (source == NOWHERE || target == NOWHERE ||
            reader_at(&graph->code, notes->cases.items[i].branch).opcode->family != FAMILY_INDIRECT_BRANCH) {
            list->count = count;
            break;
        }
        if (!ARRAY_PUSH(list))
            return false;
        list->items[list->count - 1] = (struct jump){source, target, FAMILY_INDIRECT_BRANCH, true};
    }
    if (list->count > count)
        ARRAY_SORT(list, compare_jumps);
    graph->cases = heap_alloc(list->count - count + 1, sizeof *graph->cases);
    return graph->cases != NULL;
}

static bool find_blocks(struct graph *graph, const jumps *list)
{
    uint8_t *begins = graph->marks;
    uint32_t count = graph->instruction_count;
    for (size_t i = 0; i < list->count; i++) {
        begins[list->items[i].source + 1] |= is_jump(list->items[i].family);
        if (list->items[i].target != NOWHERE)
            begins[list->items[i].target] = true;
    }
    begins[count] = true;
    for (uint32_t first = 0, end; first < count; first = end) {
        end = (uint32_t)((uint8_t *)memchr(begins + first + 1, true, count - first) - begins);
        struct basic_block *block = ARRAY_PUSH(&graph->blocks);
        if (!block)
            return false;
        *block = (struct basic_block){
            .first = first,
            .end = end,
            .successors = {end < count ? (uint32_t)graph->blocks.count : NOWHERE, NOWHERE},
            .loop = NOWHERE,
            .next_in_nest = NOWHERE,
            .is_entry = first == 0,
        };
    }
    memset(begins, 0, count + 1);
    return true;
}

static void find_successors(struct graph *graph, const jumps *list)
{
    struct basic_block *block = graph->blocks.items;
    uint32_t case_count = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct jump *jump = &list->items[i];
        while (block->end <= jump->source)
            block++;
        if (!jump->falls_through)
            block->successors[0] = NOWHERE;
        block->jumps_anywhere =
            jump->family == FAMILY_INDIRECT_BRANCH && jump->target == NOWHERE && block->case_count == 0;
        graph->has_unknown_jumps |= block->jumps_anywhere;
        if (jump->target == NOWHERE)
            continue;
        struct basic_block *target = graph_block(graph, jump->target);
        target->is_entry |= jump->family == FAMILY_CALL;
        target->is_rejoined |= jump->family == FAMILY_CONTROL;
        if (jump->family == FAMILY_BRANCH)
            block->successors[1] = (uint32_t)(target - graph->blocks.items);
        if (jump->family == FAMILY_INDIRECT_BRANCH && (!i || compare_jumps(jump - 1, jump))) {
            block->first_case = case_count - block->case_count++;
            graph->cases[case_count++] = (uint32_t)(target - graph->blocks.items);
        }
    }
}

static bool find_predecessors(struct graph *graph)
{
    struct basic_block *blocks = graph->blocks.items;
    uint32_t edges = 0;
    for (size_t i = 0; i < graph->blocks.count; i++)
        for (uint32_t j = 0; j < successor_count(&blocks[i]); j++)
            if (successor(graph, &blocks[i], j) != NOWHERE)
                blocks[successor(graph, &blocks[i], j)].predecessor_count++;
    // Each list is filled from its end.
    for (size_t i = 0; i < graph->blocks.count; i++)
        blocks[i].first_predecessor = edges += blocks[i].predecessor_count;
    if (!(graph->predecessors = heap_alloc(edges + 1, sizeof *graph->predecessors)))
        return false;
    for (size_t i = graph->blocks.count; i-- > 0;)
        for (uint32_t j = 0; j < successor_count(&blocks[i]); j++)
            if (successor(graph, &blocks[i], j) != NOWHERE)
                graph->predecessors[--blocks[successor(graph, &blocks[i], j)].first_predecessor] =
                    (uint32_t)i;
    return true;
}

static bool put_signposts(struct graph *graph)
{
    uint32_t count = graph->instruction_count / SIGNPOST_GAP + 1;
    graph->signposts = heap_bytes(count * sizeof *graph->signposts);
    for (uint32_t i = 0, block = 0; graph->signposts && i < count; i++)
        graph->signposts[i] = block = block_from(graph, block, i * SIGNPOST_GAP);
    return graph->signposts;
}

static bool fill(struct graph *graph, const struct code_notes *notes)
{
    size_t count = graph->instruction_count, room = MIN(count, MOST_SEARCHED) + 1;
    graph->marks = heap_alloc(count + 1, sizeof *graph->marks);
    graph->found = heap_bytes(room * sizeof *graph->found);
    graph->pending = heap_bytes(room * sizeof *graph->pending);
    jumps list = {0};
    bool ok = graph->marks && graph->found && graph->pending && find_jumps(graph, &list) &&
              add_cases(graph, notes, &list) && find_blocks(graph, &list) && put_signposts(graph);
    if (ok)
        find_successors(graph, &list);
    free(list.items);
    graph->effects = heap_alloc(count + 1, sizeof *graph->effects);
    graph->block_effects = heap_alloc(graph->blocks.count + 1, sizeof *graph->block_effects);
    for (size_t i = 0; graph->effects && i < notes->spills.count; i++)
        graph->effects[MIN(notes->spills.items[i] / INSTRUCTION_SIZE, count)].is_spill = true;
    return ok && graph->effects && graph->block_effects && find_predecessors(graph) && loops_find(graph);
}

struct graph *graph_build(const struct code *code, const struct code_notes *notes)
{
    // Edges are counted in 32 bits. No memory would hold the graph of 32 GiB of code.
    size_t count = sm_is_decoded(code->sm) ? code->bytes.size / INSTRUCTION_SIZE : 0;
    struct graph *graph = count < INT32_MAX ? heap_bytes(sizeof *graph) : heap_checked(NULL);
    if (!graph)
        return NULL;
    *graph = (struct graph){.code = *code, .instruction_count = (uint32_t)count};
    if (fill(graph, notes))
        return graph;
    graph_free(graph);
    return NULL;
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;
    free(graph->blocks.items);
    free(graph->signposts);
    free(graph->predecessors);
    free(graph->cases);
    free(graph->effects);
    free(graph->block_effects);
    free(graph->loops.items);
    free(graph->marks);
    free(graph->found);
    free(graph->pending);
    free(graph);
}

bool graph_may_jump_to(const struct graph *graph, uint64_t address)
{
    uint32_t number = graph_number(graph, address);
    const struct basic_block *block = number == NOWHERE ? NULL : graph_block(graph, number);
    if (graph->has_unknown_jumps || !block || block->first != number)
        return graph->has_unknown_jumps;
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        const struct basic_block *source =
            &graph->blocks.items[graph->predecessors[block->first_predecessor + i]];
        // Compilers put a branch to itself after the last instruction.
        if (source->case_count ||
            (source->successors[1] == block - graph->blocks.items && source->end - 1 != number))
            return true;
    }
    return block->is_entry || block->is_rejoined;
}
