// What the collector's files share.
#ifndef COLLECTOR_COLLECTION_H
#define COLLECTOR_COLLECTION_H

#include "base/clock.h"
#include "base/text.h"
#include "collector/plan.h"
#include "cubin/image.h"
#include "shrink/windows.h"

#include <pthread.h>
#include <stdio.h>

struct known_module {
    struct image *image; // of a running module; else NULL
    void *bytes;
};

struct known_grid {
    bool is_written;
    struct span parameters;
    region_list code_memory;            // its banks and its module's variables
    uint32_t local_top, most_registers; // found by trial; 0 until then
};

struct sighting {
    uint32_t device, sm, id;
    bool is_broken, is_written;
    bool is_telling; // at fault, or in a hang the first at its place
    CUDBGWarpState state;
};

struct collection {
    const struct collection_plan *plan;
    struct cudbgcore_writer *writer;
    failure *error; // of the writer, after which nothing more is tried
    struct coverage coverage;
    struct metadata_row metadata;
    struct arena arena;
    struct damage image_damage; // the reader will find it again
    double end;

    pthread_mutex_t busy; // held except during a call
    const char *call;
    CUDBGResult result;
    bool is_finished;

    ARRAY(struct cudbgcore_device) devices;
    ARRAY(struct sighting) warps; // those of an SM are adjacent
    struct map contexts, modules, grids, blocks, offsets;
    ARRAY(struct known_grid *) grid_list;
    region_list regions, tried_regions; // all that are known to exist; those that were asked for
    struct text telling_words;          // that may be pointers, until the regions are known
};

// Whether the call succeeded.
#define TRY(collection, name, ...)   \
    (call_begins(collection, #name), \
     call_ends(collection, API_CALL((collection)->plan->api, name, __VA_ARGS__)))
// The same, noting a failure as a gap.
#define NEED(collection, what, name, ...) \
    (TRY(collection, name, __VA_ARGS__) || (note_failed_call(collection, what), false))
// For a name that is a macro.
#define TRY_EXPANDED(...) TRY(__VA_ARGS__)
#define AT(warp) (warp)->device, (warp)->sm, (warp)->id
#define DIM3(dim)                 \
    {                             \
        (dim).x, (dim).y, (dim).z \
    }

static inline void call_begins(struct collection *collection, const char *name)
{
    collection->call = name;
    pthread_mutex_unlock(&collection->busy);
}

static inline bool call_ends(struct collection *collection, CUDBGResult result)
{
    pthread_mutex_lock(&collection->busy);
    collection->result = result;
    return result == CUDBG_SUCCESS;
}

// collection.c
// These give false.
bool note_gap(struct collection *collection, const char *what, const char *why);
bool note_failed_call(struct collection *collection, const char *what);
// Whether the writer took it. Consumes `error`: a refusal is a gap, and anything else ends the collection.
bool written(struct collection *collection, const char *what, failure *error);
// What is left of the size limit.
uint64_t room_left(const struct collection *collection);
// Whether there is time, and room for `size` bytes. If not, that is a gap.
bool may_add(struct collection *collection, const char *what, uint64_t size);
// Zeroed, and stored under the key, which `*is_new` says was absent. NULL ends the collection.
void *remember(struct map *map, const void *key, size_t key_size, size_t size, bool *is_new);

// launches.c
void collect_devices(struct collection *collection);
// Adds the warp's grid and what that needs. NULL when it cannot be added.
struct known_grid *collect_grid(struct collection *collection, const struct sighting *warp);
// The contexts and modules that are not in the core yet.
void collect_idle_code(struct collection *collection);
void collect_windows(struct collection *collection);

// find_warps.c: finds the warps, and collects at once those that are at fault.
void find_warps(struct collection *collection);

// warps.c
void collect_warp(struct collection *collection, struct sighting *warp);
// At most, without memory.
uint64_t warp_cost(const struct sighting *warp, uint32_t registers);

// memory.c
// Leaves `reserve` bytes for the warps that are still to come, and some for their images.
void collect_referenced_memory(struct collection *collection, uint64_t reserve);
void collect_other_memory(struct collection *collection);
void collect_host_aliases(struct collection *collection);
// Adds the global variables of a loaded image.
void add_variables(region_list *regions, const struct image *image);

#endif
