#include "analysis/memory/allocations.h"

static bool knows_launch(const struct allocation_view *view)
{
    return view->launches.list.count && !view->launches.may_be_earlier;
}

static bool is_later(const struct allocation_view *view, const struct allocation_row *row)
{
    return view->launches.list.count &&
           row->made.call > view->launches.list.items[view->launches.list.count - 1]->number;
}

enum lifetime allocation_lifetime(const struct allocation_view *view, const struct allocation_row *row)
{
    if (!free_is_queued(view->record, row))
        return row->freed.call ? LIFETIME_FREED : LIFETIME_LIVE;
    const struct api_call_row *freeing = host_call(view->record, row->freed.call);
    bool is_behind = freeing && knows_launch(view), is_ahead = is_behind;
    for (size_t i = 0; freeing && i < view->launches.list.count; i++) {
        const struct api_call_row *launch = view->launches.list.items[i];
        bool is_ordered = calls_share_stream(launch, freeing);
        is_behind &= is_ordered && launch->returned && launch->returned < freeing->number;
        is_ahead &= is_ordered && freeing->returned && freeing->returned < launch->number;
    }
    return is_behind ? LIFETIME_FREE_BEHIND : is_ahead ? LIFETIME_FREED : LIFETIME_FREE_QUEUED;
}

const struct allocation_row *allocation_at_launch(const struct allocation_view *view, uint64_t address)
{
    const struct allocation_row *latest = NULL;
    for (size_t i = ARRAY_RANK(&view->record->allocations, address, address); i-- > 0;) {
        const struct allocation_row *row = &view->record->allocations.items[i];
        if (address - row->address < row->size && !is_later(view, row) &&
            (!latest || row->made.call > latest->made.call))
            latest = row;
    }
    return latest;
}

// Goes through the words of the arguments that may be pointers. Zero it, apart from the arguments.
struct pointers {
    struct arguments arguments;
    size_t argument, word;
};

static bool next_pointer(struct pointers *pointers, uint64_t *pointer)
{
    for (; pointers->argument < pointers->arguments.count; pointers->argument++, pointers->word = 0) {
        const struct argument *one = &pointers->arguments.items[pointers->argument];
        size_t at = -one->offset % sizeof *pointer + pointers->word++ * sizeof *pointer;
        if (one->may_hold_pointers && at + sizeof *pointer <= one->size) {
            *pointer = load_unsigned(one->bytes + at, sizeof *pointer);
            return true;
        }
    }
    return false;
}

bool allocation_was_given(const struct allocation_view *view, const struct allocation_row *row)
{
    uint64_t pointer;
    for (struct pointers all = {view->arguments}; next_pointer(&all, &pointer);)
        if (pointer - row->address < row->size && allocation_at_launch(view, pointer) == row)
            return true;
    return false;
}

// Indices are seldom negative, so the nearest range below the address is taken over a nearer one above,
// unless that is very near. One that the kernel was given is taken over any that it was not.
static uint64_t cost_of(uint64_t address, uint64_t start, uint64_t end, bool is_given)
{
    enum { VERY_NEAR = 4096 };
    const uint64_t most = (UINT64_C(1) << 61) - 1;
    uint64_t distance = MIN(address < start ? start - address : address >= end ? address - end : 0, most);
    return distance | (uint64_t)(address < start && distance >= VERY_NEAR) << 61 | (uint64_t)!is_given << 62;
}

static uint64_t forgotten_cost(const struct allocation_view *view, const struct forgotten_row *range,
                               uint64_t address)
{
    uint64_t pointer;
    bool is_given = address >= range->start && address < range->end;
    for (struct pointers all = {view->arguments}; !is_given && next_pointer(&all, &pointer);)
        is_given = pointer >= range->start && pointer < range->end;
    return cost_of(address, range->start, range->end, is_given);
}

struct neighbour allocation_near(const struct allocation_view *view, uint64_t address)
{
    const struct allocation_row *best = NULL;
    uint64_t best_cost = UINT64_MAX;
    for (size_t i = 0; i < view->record->allocations.count; i++) {
        const struct allocation_row *row = &view->record->allocations.items[i];
        bool is_given = allocation_was_given(view, row);
        uint64_t cost = cost_of(address, row->address, row->address + row->size, is_given);
        if (cost <= best_cost &&
            (is_given || (!is_later(view, row) && allocation_lifetime(view, row) != LIFETIME_FREED))) {
            best = row;
            best_cost = cost;
        }
    }
    for (size_t i = 0; i < view->record->forgotten.count; i++)
        if (forgotten_cost(view, &view->record->forgotten.items[i], address) <= best_cost)
            return (struct neighbour){.is_forgotten = true};
    return (struct neighbour){best};
}
