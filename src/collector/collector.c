// The order of work: what explains the fault comes first, so that a deadline or a size limit costs the rest.
#include "collector/collector.h"

#include "collector/collection.h"
#include "host/symbolize.h"
#include "writer/notes.h"

#include <time.h>

enum { TYPICAL_REGISTERS = 64, LOCK_SECONDS = 2 };
enum { CLAIMS_NOTHING = COVERS_SOME_MEMORY | COVERS_SOME_WARPS | COVERAGE_LOST_THREADS };

failure *collection_create(const struct collection_plan *plan, struct collection **out)
{
    struct collection *collection = heap_alloc(1, sizeof *collection);
    if (!collection)
        return fail_memory();
    collection->plan = plan;
    collection->end = seconds_now() + plan->deadline;
    // Until shown otherwise, so that a core that is abandoned claims nothing.
    collection->coverage = (struct coverage){ORIGIN_COLLECTED, CLAIMS_NOTHING};
    collection->metadata.time = (uint32_t)time(NULL);
    pthread_mutex_init(&collection->busy, NULL);
    failure *error = cudbgcore_writer_create(plan->path, &collection->writer);
    if (error)
        collection_free(collection);
    else
        *out = collection;
    return error;
}

static failure *finish(struct collection *collection)
{
    const struct collection_plan *plan = collection->plan;
    struct cudbgcore_metadata metadata = {
        .size = sizeof metadata,
        .generator = "cudbg-core " PACKAGE_VERSION,
        .driver_major = collection->metadata.driver_major,
        .driver_minor = collection->metadata.driver_minor,
        .cuda_major = plan->cuda_major,
        .cuda_minor = plan->cuda_minor,
        .flags = plan->memory == MEMORY_NONE ? SKIP_GLOBAL | SKIP_SHARED | SKIP_LOCAL | SKIP_CONSTANT : 0,
        .time = collection->metadata.time,
    };
    failure *error = collection->error;
    collection->error = NULL;
    collection->is_finished = true;
    // The fault will not come again, so what was gathered is kept, and says that anything may be missing.
    if (heap_ran_out()) {
        collection->coverage.flags |= CLAIMS_NOTHING;
        note_gap(collection, "rest", "out of memory");
    }
    if (!error)
        error = cudbgcore_writer_add_metadata(collection->writer, &metadata);
    if (!error)
        error = writer_add_coverage(collection->writer, &collection->coverage);

    return error ? error : cudbgcore_writer_finish(collection->writer);
}

static void collect_other_warps(struct collection *collection)
{
    bool is_whole = true;
    for (size_t i = 0; i < collection->warps.count; i++) {
        struct sighting *warp = &collection->warps.items[i];
        if (!warp->is_telling)
            collect_warp(collection, warp);
        is_whole &= warp->is_written;
    }
    if (is_whole)
        collection->coverage.flags &= ~(uint32_t)COVERS_SOME_WARPS;
}

static void add_host_record(struct collection *collection)
{
    struct host_record *record = collection->plan->record;
    if (record->process.count == 0)
        return;
    // Like a call of the driver's, it may take long or go wrong, and must not cost the core.
    call_begins(collection, "naming the host's frames");
    host_symbolize(record);
    call_ends(collection, CUDBG_SUCCESS);
    written(collection, "host_notes", writer_add_host_record(collection->writer, record));
}

failure *collection_run(struct collection *collection)
{
    pthread_mutex_lock(&collection->busy);
    collect_devices(collection);
    find_warps(collection);
    collect_host_aliases(collection);
    uint64_t reserve = 0;
    for (size_t i = 0; i < collection->warps.count; i++)
        reserve += collection->warps.items[i].is_written
                       ? 0
                       : warp_cost(&collection->warps.items[i], TYPICAL_REGISTERS);
    collect_referenced_memory(collection, reserve);
    collect_other_warps(collection);
    collect_idle_code(collection);
    collect_windows(collection);
    collect_other_memory(collection);
    add_host_record(collection);
    failure *error = finish(collection);
    pthread_mutex_unlock(&collection->busy);
    return error;
}

failure *collection_abandon(struct collection *collection, const char *what_happened)
{
    struct timespec limit = {time(NULL) + LOCK_SECONDS};
    if (pthread_mutex_timedlock(&collection->busy, &limit) != 0 || collection->is_finished)
        return fail(CUDBGCORE_IO, "the collector %s outside a call of the driver's", what_happened);
    char why[160];
    snprintf(why, sizeof why, "%s %s", collection->call, what_happened);
    note_gap(collection, "rest", why);
    return finish(collection);
}

static void release_module(void *value)
{
    struct known_module *module = value;
    image_close(module->image);
    free(module->bytes);
}

void collection_free(struct collection *collection)
{
    if (!collection)
        return;
    cudbgcore_writer_destroy(collection->writer);
    for (size_t i = 0; i < collection->grid_list.count; i++)
        free(collection->grid_list.items[i]->code_memory.items);
    map_free(&collection->contexts, NULL);
    map_free(&collection->modules, release_module);
    map_free(&collection->grids, NULL);
    map_free(&collection->blocks, NULL);
    map_free(&collection->offsets, NULL);

    text_free(&collection->telling_words);
    free(collection->grid_list.items);
    free(collection->devices.items);
    free(collection->warps.items);
    free(collection->regions.items);
    free(collection->tried_regions.items);
    free(collection->coverage.gaps.items);
    arena_free(&collection->arena);
    pthread_mutex_destroy(&collection->busy);
    free(collection);
}
