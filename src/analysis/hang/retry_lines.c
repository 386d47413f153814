// The compiler writes a row when it first meets an inlined call, and after that only when the line changes.
// The retry loops of a kernel stand in a row at its end, all with one line, so most get no row and seem to
// belong to the last that did.
#include "analysis/hang/retry_lines.h"

struct lines {
    struct program *program;
    struct binary *binary;
    struct graph *graph;
    struct line_table *table;
};

static uint64_t address_of(const struct lines *lines, uint32_t number)
{
    return lines->graph->code.address + (uint64_t)number * INSTRUCTION_SIZE;
}

static const struct place *place_of(const struct lines *lines, uint32_t number)
{
    return program_place_in(lines->program, lines->binary, address_of(lines, number));
}

// The one block before it that leads to it, or NULL.
static const struct basic_block *only_way_in(const struct graph *graph, const struct basic_block *block)
{
    const struct basic_block *found = NULL;
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        const struct basic_block *source =
            &graph->blocks.items[graph->predecessors[block->first_predecessor + i]];
        if (source < block && found)
            return NULL;
        found = source < block ? source : found;
    }
    return found;
}

// The block that branches to a loop that is out of line, or NULL. `*first` gets where the loop's code begins.
static const struct basic_block *branch_to(const struct graph *graph, const struct loop *loop,
                                           uint32_t *first)
{
    const struct basic_block *entry = &graph->blocks.items[loop->header], *source = only_way_in(graph, entry);
    if (source == entry - 1 && source->successors[1] == NOWHERE) {
        entry = source;
        source = only_way_in(graph, entry);
    }
    *first = entry->first;
    return source == entry - 1 ? NULL : source;
}

static bool has_own_row(const struct lines *lines, uint32_t first, uint32_t number)
{
    const struct line_row *row = line_table_find(lines->table, address_of(lines, number));
    return !row || !row->call_site || row->address >= address_of(lines, first);
}

static bool same_line(const struct site *a, const struct site *b)
{
    return a->names == b->names && a->line == b->line;
}

static bool same_chain(const struct place *a, const struct place *b)
{
    size_t same = 0;
    while (same < MIN(a->site_count, b->site_count) && same_line(&a->sites[same], &b->sites[same]))
        same++;
    return same == a->site_count && same == b->site_count;
}

// The last instruction of the block with the wait's line, or else in the function that waits.
static const struct place *first_try(const struct lines *lines, const struct basic_block *block,
                                     const struct site *wait)
{
    enum { MOST_BACK = 24 };
    const struct place *in_function = NULL;
    for (uint32_t number = block->end; number > block->first && block->end - number < MOST_BACK; number--) {
        const struct place *place = place_of(lines, number - 1);
        if (same_line(place->sites, wait))
            return in_function ? in_function : place;
        for (size_t i = 0; !in_function && i < place->site_count; i++)
            in_function = place->sites[i].names == wait->names ? place : NULL;
    }
    return in_function;
}

// Another copy of the wait, as unrolling makes, whose branch has the same lines and whose loop has a row.
static const struct place *other_copy(const struct lines *lines, const struct place *branch,
                                      const struct site *wait)
{
    const struct graph *graph = lines->graph;
    for (size_t i = 0; i < graph->loops.count; i++) {
        uint32_t first, last = graph->blocks.items[graph->loops.items[i].header].end - 1;
        const struct basic_block *source = branch_to(graph, &graph->loops.items[i], &first);
        if (source && has_own_row(lines, first, last) && same_line(place_of(lines, last)->sites, wait) &&
            same_chain(place_of(lines, source->end - 1), branch))
            return place_of(lines, last);
    }
    return NULL;
}

const struct place *retry_loop_place(struct program *program, struct binary *binary, struct graph *graph,
                                     const struct wait_loop *loop)
{
    struct lines lines = {program, binary, graph, binary_lines(binary)};
    uint32_t first, poll = graph_number(graph, loop->poll.address);
    const struct place *own = place_of(&lines, poll);
    const struct basic_block *source =
        branch_to(graph, &graph->loops.items[graph_block(graph, poll)->loop], &first);
    if (loop->poll.family != FAMILY_MBARRIER || !lines.table || !source || has_own_row(&lines, first, poll))
        return own;
    const struct place *branch = place_of(&lines, source->end - 1), *after = place_of(&lines, source->end);
    const struct place *found = first_try(&lines, source, own->sites);
    found = found ? found : other_copy(&lines, branch, own->sites);
    // The branch may have the line of the statement before, but it is not in a far part of the kernel.
    return found ? found : same_line(after->sites, own->sites) ? after : branch;
}
