// The bookkeeping around every call and every write: gaps, the deadline and the size limit.
#include "collector/collection.h"

#include "writer/writer.h"

// The second is for the tables' ends and the note that lists the gaps.
enum { MOST_GAPS = 64, SIZE_MARGIN = 16 << 10 };

bool note_gap(struct collection *collection, const char *what, const char *why)
{
    struct coverage *coverage = &collection->coverage;
    for (size_t i = 0; i < coverage->gaps.count; i++) {
        struct gap *gap = &coverage->gaps.items[i];
        if (same_text(gap->what, what) && (same_text(gap->why, why) || coverage->gaps.count >= MOST_GAPS)) {
            gap->count++;
            return false;
        }
    }
    why = arena_printf(&collection->arena, "%.160s", why);
    if (why)
        ARRAY_ADD(&coverage->gaps, ((struct gap){what, why, 1}));
    return false;
}

bool note_failed_call(struct collection *collection, const char *what)
{
    char why[160];
    snprintf(why, sizeof why, "%s gave %s", collection->call, cudbgGetErrorString(collection->result));
    return note_gap(collection, what, why);
}

bool written(struct collection *collection, const char *what, failure *error)
{
    if (!error)
        return true;
    // If it is the writer that lacks memory, it refuses to finish.
    bool is_gap = error->code == CUDBGCORE_INVALID || error->code == CUDBGCORE_NO_MEMORY;
    if (is_gap)
        note_gap(collection, what, error->message);
    if (is_gap || collection->error)
        failure_free(error);
    else
        collection->error = error;
    return false;
}

uint64_t room_left(const struct collection *collection)
{
    uint64_t limit = collection->plan->max_size;
    uint64_t used = limit == UINT64_MAX ? 0 : writer_size(collection->writer) + SIZE_MARGIN;
    return limit - MIN(used, limit);
}

bool may_add(struct collection *collection, const char *what, uint64_t size)
{
    if (collection->error)
        return false;
    if (seconds_now() > collection->end)
        return note_gap(collection, what, "the deadline had passed");
    return size == 0 || size <= room_left(collection) ||
           note_gap(collection, what, "no room within --max-size");
}

void *remember(struct map *map, const void *key, size_t key_size, size_t size, bool *is_new)
{
    void *value = map_get(map, key, key_size);
    *is_new = !value;
    return value ? value : map_put_new(map, key, key_size, size);
}
