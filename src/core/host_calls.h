// What the order of the recorded calls shows: which work is over, and which may still be under way.
#ifndef CORE_HOST_CALLS_H
#define CORE_HOST_CALLS_H

#include "core/host_record.h"

// Once, when the record has its calls. The functions below need it.
void host_index_calls(struct host_record *record);

// NULL when it was not kept.
const struct api_call_row *host_call(const struct host_record *record, uint64_t number);
// Whether a later wait succeeded.
bool call_has_finished(const struct host_record *record, const struct api_call_row *call);
bool calls_share_stream(const struct api_call_row *a, const struct api_call_row *b);
// A stream-ordered free that no wait shows to be done.
bool free_is_queued(const struct host_record *record, const struct allocation_row *row);

static inline bool allocation_is_live(const struct host_record *record, const struct allocation_row *row)
{
    return !row->freed.call || free_is_queued(record, row);
}

#endif
