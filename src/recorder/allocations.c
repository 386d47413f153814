// The address map: every live allocation that fits, and the latest freed ones.
#include "recorder/recorder.h"

#include <sys/param.h>

// Rows are numbered from 1 here, so that fresh memory is an empty index.
struct allocation_index {
    uint32_t buckets[JOURNAL_ALLOCATIONS]; // of live rows, by key
    struct link {
        word key, context;
        uint32_t next;
    } links[JOURNAL_ALLOCATIONS + 1];
    uint32_t freed[JOURNAL_ALLOCATIONS]; // a queue
    uint64_t freed_first, freed_end;
};
const size_t allocation_index_size = sizeof(struct allocation_index);

static uint32_t *bucket_of(struct allocation_index *index, word key)
{
    return &index->buckets[mix(key >> 8) % JOURNAL_ALLOCATIONS];
}

// Once the ranges are used up, the nearest grows.
static void forget_range(struct journal *journal, uint64_t start, uint64_t end)
{
    struct forgotten_row *nearest = NULL;
    uint64_t least = UINT64_MAX;
    for (uint32_t i = 0; i < journal->forgotten_count && least; i++) {
        struct forgotten_row *row = &journal->forgotten[i];
        uint64_t gap = start > row->end ? start - row->end : row->start > end ? row->start - end : 0;
        if (gap < least) {
            least = gap;
            nearest = row;
        }
    }
    if (nearest && (!least || journal->forgotten_count == JOURNAL_FORGOTTEN)) {
        nearest->start = MIN(nearest->start, start);
        nearest->end = MAX(nearest->end, end);
    } else {
        journal->forgotten[journal->forgotten_count] = (struct forgotten_row){start, end};
        STORE(&journal->forgotten_count, journal->forgotten_count + 1);
    }
}

static void forget(struct journal *journal, const struct allocation_row *row)
{
    forget_range(journal, row->address, row->address + row->size);
    if (row->host_address && row->host_address != row->address)
        forget_range(journal, row->host_address, row->host_address + row->size);
}

// 0 when every row is live.
static uint32_t take_row(struct recording *recording)
{
    struct allocation_index *index = recording->allocations;
    uint64_t freed = index->freed_end - index->freed_first;
    if (freed < JOURNAL_FREED && recording->journal->allocation_count < JOURNAL_ALLOCATIONS)
        return ++recording->journal->allocation_count;
    uint32_t number = freed ? index->freed[index->freed_first++ % JOURNAL_ALLOCATIONS] : 0;
    if (number)
        forget(recording->journal, &recording->journal->allocations[number - 1]);
    return number;
}

void allocations_add(struct recording *recording, const struct allocation_row *row, word key, word context)
{
    recording_lock();
    uint32_t number = take_row(recording), *bucket = bucket_of(recording->allocations, key);
    if (number) {
        struct allocation_row *place = &recording->journal->allocations[number - 1], draft = *row;
        draft.made.call = 0;
        STORE(&place->made.call, 0);
        __atomic_thread_fence(__ATOMIC_RELEASE);
        *place = draft;
        STORE(&place->made.call, row->made.call);
        recording->allocations->links[number] = (struct link){key, context, *bucket};
        *bucket = number;
    } else {
        forget(recording->journal, row);
        recording->journal->process.allocations_lost++;
    }
    recording_unlock();
}

// `holder` is the bucket or link that names the row.
static uint64_t mark_freed(struct recording *recording, uint32_t *holder, struct allocation_event event)
{
    struct allocation_index *index = recording->allocations;
    struct allocation_row *row = &recording->journal->allocations[*holder - 1];
    index->freed[index->freed_end++ % JOURNAL_ALLOCATIONS] = *holder;
    *holder = index->links[*holder].next;
    row->freed.function = event.function;
    row->freed.stack = event.stack;
    STORE(&row->freed.call, event.call);
    return row->size;
}

uint64_t allocations_free(struct recording *recording, word key, bool is_registered,
                          struct allocation_event event)
{
    struct allocation_index *index = recording->allocations;
    uint32_t *oldest = NULL;
    recording_lock();
    // Another thread may have been given the same address since the driver freed it, so take the oldest.
    for (uint32_t *holder = bucket_of(index, key); *holder; holder = &index->links[*holder].next)
        if (index->links[*holder].key == key &&
            (recording->journal->allocations[*holder - 1].kind == ALLOCATION_REGISTERED) == is_registered)
            oldest = holder;
    uint64_t size = oldest ? mark_freed(recording, oldest, event) : 0;
    recording_unlock();
    return size;
}

void allocations_free_context(struct recording *recording, word context, struct allocation_event event)
{
    struct allocation_index *index = recording->allocations;
    recording_lock();
    for (size_t bucket = 0; context && bucket < JOURNAL_ALLOCATIONS; bucket++)
        for (uint32_t *holder = &index->buckets[bucket]; *holder;)
            if (index->links[*holder].context == context)
                mark_freed(recording, holder, event);
            else
                holder = &index->links[*holder].next;
    recording_unlock();
}
