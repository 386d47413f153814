// The compiler writes a row when it first meets an inlined call, and after that only when the line changes.
// The retry loops of a kernel stand in a row at its end, all with one line, so most get no row and seem to
// belong to the last that did.
#include "analysis/hang/retry_lines.h"

#include "base/limits.h"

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

// Where the block's rows last name the function that waits, or NULL.
static const struct place *first_try(const struct lines *lines, const struct basic_block *block,
                                     const struct site *wait)
{
    enum { MOST_BACK = 24 };
    for (uint32_t number = block->end; number > block->first && block->end - number < MOST_BACK; number--) {
        const struct place *place = place_of(lines, number - 1);
        for (size_t i = 0; i < place->site_count && has_own_row(lines, block->first, number - 1); i++)
            if (place->sites[i].names == wait->names)
                return place;
    }
    return NULL;
}

// Lower for a call that is nearer in the source: it shares more callers with the statement, and where they
// part, it comes soon after it, or failing that shortly before.
static uint64_t distance_from(const struct place *statement, const struct place *call)
{
    const struct site *a = &statement->sites[statement->site_count - 1],
                      *b = &call->sites[call->site_count - 1];
    uint64_t unshared = LIMIT_INLINE_DEPTH;
    for (; a > statement->sites && b > call->sites && same_line(a, b); a--, b--)
        unshared--;
    return unshared << 33 |
           (b->line >= a->line ? b->line - a->line : (UINT64_C(1) << 32) + a->line - b->line);
}

// Every call has a row somewhere, if only in another copy that unrolling made.
static const struct place *nearest_call(const struct lines *lines, const struct place *statement,
                                        const struct place *own)
{
    const struct place *nearest = own;
    const struct line_row *previous = NULL;
    for (uint32_t number = 0; number < lines->graph->instruction_count; number++) {
        const struct line_row *row = line_table_find(lines->table, address_of(lines, number));
        if (row && row != previous && row->line == own->sites->line &&
            same_line(place_of(lines, number)->sites, own->sites) &&
            distance_from(statement, place_of(lines, number)) < distance_from(statement, nearest))
            nearest = place_of(lines, number);
        previous = row;
    }
    return nearest;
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
    // The branch often has the line of the statement before.
    const struct place *evidence = first_try(&lines, source, own->sites);
    return nearest_call(&lines, evidence ? evidence : place_of(&lines, source->end - 1), own);
}
