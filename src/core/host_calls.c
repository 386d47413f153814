#include "core/host_calls.h"

// Where work is queued.
struct queue {
    uint64_t context, stream;
    uint32_t thread, is_stream;
};

// Each thread may have a default stream of its own.
static struct queue stream_of(const struct api_call_row *call)
{
    return (struct queue){call->context, call->stream, call->stream <= PER_THREAD_STREAM ? call->thread : 0,
                          true};
}

static void index_wait(struct host_record *record, const struct api_call_row *call)
{
    if (!call_is_wait(call->kind) || !call->returned || call->result)
        return;
    struct queue queue = call->kind == API_WAIT_STREAM ? stream_of(call) : (struct queue){call->context};
    uint64_t *latest = map_get(&record->waits, &queue, sizeof queue);
    if (latest || (latest = map_put_new(&record->waits, &queue, sizeof queue, sizeof *latest)))
        *latest = MAX(*latest, call->number);
}

void host_index_calls(struct host_record *record)
{
    for (size_t i = 0; i < record->calls.count; i++)
        index_wait(record, &record->calls.items[i]);
    for (size_t i = 0; i < record->earlier.count; i++)
        index_wait(record, &record->earlier.items[i]);
    size_t kept = 0;
    for (size_t i = 0; i < record->earlier.count; i++) {
        struct api_call_row call = record->earlier.items[i];
        if (call_is_wait(call.kind) || call_has_finished(record, &call))
            continue;
        if (call.kind == API_FREE || call.kind == API_OTHER)
            record->last_earlier_free = MAX(record->last_earlier_free, call.number);
        record->earlier.items[kept++] = call;
    }
    record->earlier.count = kept;
}

const struct api_call_row *host_call(const struct host_record *record, uint64_t number)
{
    size_t rank = ARRAY_RANK(&record->calls, number, number);
    return rank && record->calls.items[rank - 1].number == number ? &record->calls.items[rank - 1] : NULL;
}

static bool is_awaited(const struct host_record *record, struct queue queue, uint64_t after)
{
    const uint64_t *latest = map_get(&record->waits, &queue, sizeof queue);
    return latest && *latest > after;
}

bool call_has_finished(const struct host_record *record, const struct api_call_row *call)
{
    // A call of no kind stands for calls on any stream.
    return call->returned &&
           (is_awaited(record, (struct queue){call->context}, call->returned) ||
            (call->kind != API_OTHER && is_awaited(record, stream_of(call), call->returned)));
}

bool calls_share_stream(const struct api_call_row *a, const struct api_call_row *b)
{
    return a->context == b->context && a->stream == b->stream && stream_of(a).thread == stream_of(b).thread;
}

bool free_is_queued(const struct host_record *record, const struct allocation_row *row)
{
    if (!row->freed.call || !same_text(host_string(record, row->freed.function), "cuMemFreeAsync"))
        return false;
    const struct api_call_row *call = host_call(record, row->freed.call);
    return call ? !call_has_finished(record, call) : row->freed.call <= record->last_earlier_free;
}
