// The ring of the latest calls, and the marks that older ones leave of work that may still be under way.
#include "recorder/recorder.h"

#include <sched.h>

enum { MOST_PROBES = 16 };

// A thread can be held up for a whole turn of the ring, and then meet a later call at its place.
static struct api_call_row *take_place(struct recording *recording, uint64_t number)
{
    while (__atomic_test_and_set(&recording->is_place_taken[number % JOURNAL_CALLS], __ATOMIC_ACQUIRE))
        sched_yield();
    return &recording->journal->calls[number % JOURNAL_CALLS];
}

static void leave_place(struct recording *recording, uint64_t number)
{
    __atomic_clear(&recording->is_place_taken[number % JOURNAL_CALLS], __ATOMIC_RELEASE);
}

static bool deserves_mark(const struct recording *recording, const struct api_call_row *row)
{
    if (call_is_wait(row->kind))
        return row->returned && !row->result;
    return (row->kind == API_LAUNCH || row->kind == API_LAUNCH_GRAPH ||
            row->function == recording->call_names[CALL_cuMemFreeAsync]) &&
           !(row->flags & CALL_CAPTURED);
}

static struct journal_mark *mark_for(struct journal *journal, const struct api_call_row *row)
{
    uint32_t thread = row->stream <= PER_THREAD_STREAM ? row->thread : 0;
    uint64_t key =
        mix(mix(mix(mix(row->context) + row->stream) + thread) + ((uint64_t)row->kernel << 8 | row->kind));
    for (uint64_t probe = 0; key && probe < MOST_PROBES; probe++) {
        struct journal_mark *mark = &journal->marks[1 + (key + probe) % (JOURNAL_MARKS - 1)];
        uint64_t held = LOAD(&mark->key);
        if (!held &&
            __atomic_compare_exchange_n(&mark->key, &held, key, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
            mark->context = row->context;
            mark->stream = row->stream;
            mark->thread = thread;
            mark->kind = row->kind;
            mark->kernel = row->kernel;
            return mark;
        }
        if (held == key)
            return mark;
    }
    return &journal->marks[0];
}

// A wait covers what had returned before it began.
static void leave_mark(struct journal *journal, const struct api_call_row *row, uint64_t now)
{
    uint64_t number = call_is_wait(row->kind) ? row->number : row->returned ? row->returned : now;
    struct journal_mark *mark = mark_for(journal, row);
    __atomic_add_fetch(&mark->count, 1, __ATOMIC_RELAXED);
    if (number > LOAD(&mark->number))
        STORE(&mark->number, number);
}

void history_begin(struct recording *recording, struct api_call_row *row)
{
    struct journal *journal = recording->journal;
    uint64_t number = __atomic_add_fetch(&journal->process.calls_made, 1, __ATOMIC_RELAXED);
    struct api_call_row *place = take_place(recording, number);
    if (LOAD(&place->number) && deserves_mark(recording, place))
        leave_mark(journal, place, number);
    STORE(&place->number, 0);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    *place = *row;
    STORE(&place->number, number);
    leave_place(recording, number);
    row->number = number;
}

void history_end(struct recording *recording, const struct api_call_row *row)
{
    struct api_call_row *place = take_place(recording, row->number);
    // A long wait can outlast a whole turn of the ring.
    if (LOAD(&place->number) == row->number) {
        place->result = row->result;
        place->address = row->address;
        place->size = row->size;
        STORE(&place->returned, LOAD(&recording->journal->process.calls_made));
    }
    leave_place(recording, row->number);
}
