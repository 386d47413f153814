// A GPU core as devices, contexts, modules, grids, SMs, blocks and warps. These tables are read when the
// core is opened; lanes (lane.h), memory (memory.h) and images are read when asked for. Everything is
// borrowed from the core. What cannot be read is left out and noted in the damage log.
#ifndef CORE_CORE_H
#define CORE_CORE_H

#include "base/arena.h"
#include "base/array.h"
#include "base/damage.h"
#include "base/progress.h"
#include "core/container.h"
#include "core/host_record.h"
#include "gpu_core.h"

enum presence { ABSENT, PRESENT, DAMAGED };

// Bytes of the file. Unless PRESENT, the size is 0.
struct extent {
    uint64_t offset, size;
    enum presence presence;
};

struct device {
    struct device_row row;
    const char *name, *chip, *isa; // NULL when unknown
    bool has_context;
};

struct context {
    struct context_row row;
    const struct device *device;
};

struct module {
    uint64_t handle;
    const struct context *context;
    struct extent relocated, plain;
};

struct grid {
    struct grid_row row;
    const struct device *device;
    const struct context *context; // NULL when unknown
    const struct module *module;   // NULL when unknown
    struct extent parameters;
    const struct bank_row *banks;
    size_t bank_count;
    size_t live_blocks, live_threads;
};

struct sm {
    struct sm_row row;
    const struct device *device;
    const char *exception_text; // NULL when there is none
};

struct block {
    struct block_row row;
    const struct sm *sm;
    struct grid *grid; // never NULL: a grid that the core lacks is made up from its id
    struct extent shared;
    size_t first_warp, warp_count;
};

struct warp {
    struct warp_row row;
    const struct block *block;
    bool has_shared_size, has_barrier_scope;
    const char *barrier_text; // NULL when there is none
    struct extent uniform_registers, uniform_predicates, convergence_barriers;
    struct extent lane_table;
    uint32_t lane_stride;
    const struct warp_sections *lane_sections; // may be NULL
};

struct memory_range {
    uint64_t address, size;
    uint64_t reach; // the highest end of this range and all before it
    struct extent bytes;
    bool managed;
};
typedef ARRAY(struct memory_range) range_list; // by address

// Something that our own writer of the core could not get, or had no room for.
struct gap {
    const char *what, *why; // `what` is a name that programs can rely on
    uint64_t count;
};

#define GAP_GRIDS "other_grids"
// Each such gap is a warning about the core that this one was shrunk from, and is repeated after these words.
#define GAP_DAMAGE "damaged_parts"
#define INHERITED_DAMAGE "before it was shrunk: "

// How much of the GPU's state a core holds. Zero, as for a driver's core, is all that its flags allow.
struct coverage {
    uint32_t origin, flags;
    uint64_t original_threads;
    ARRAY(struct gap) gaps;
    range_list ranges; // all that the original had, without their bytes; empty when unknown
};

// The process's own memory, where a host core has it.
struct host_memory {
    bool (*read)(void *source, uint64_t address, uint64_t size, void *buffer);
    void *source;
};

// Is told of each read of global memory.
struct read_observer {
    void (*observe)(void *context, uint64_t address, uint64_t size);
    void *context;
};

struct core {
    struct store *store;
    struct damage *damage;
    struct container container;
    struct arena arena;

    bool has_metadata;
    struct metadata_row metadata;
    const char *generator;

    ARRAY(struct device) devices;
    ARRAY(struct context) contexts;
    ARRAY(struct module) modules;
    ARRAY(struct grid *) grids;
    ARRAY(struct sm) sms;
    ARRAY(struct block) blocks;
    ARRAY(struct warp) warps; // in the file's order; a block's warps are adjacent
    range_list ranges;
    ARRAY(struct extent) notes;

    struct coverage coverage;
    struct host_record host; // through notes.h
    bool host_is_read;
    struct host_memory host_memory;     // optional
    struct read_observer read_observer; // optional

    size_t section_counts[SECTION_KIND_END]; // of sections that are not empty
    size_t unknown_sections;
    bool threads_lost; // a fault may be among the threads that could not be read
};

// The store and the log must outlive the core. One whose tables are lost has no devices, and as its modules
// the images that a search finds.
failure *core_open(struct store *store, struct damage *damage, progress_report *progress, struct core **out);
// Accepts NULL.
void core_close(struct core *core);

// Whether a warp or a cluster peer that is not in the core was not on the GPU either.
static inline bool core_has_whole_clusters(const struct core *core)
{
    return !core->threads_lost && !(core->coverage.flags & COVERS_SOME_WARPS);
}

static inline bool core_has_all_threads(const struct core *core)
{
    return core_has_whole_clusters(core) && !(core->coverage.flags & COVERS_SOME_BLOCKS);
}

// A shrunk core has only the images that its threads use.
static inline bool core_has_all_images(const struct core *core)
{
    return core->coverage.origin != ORIGIN_SHRUNK;
}

// 90 for sm_90.
static inline unsigned device_sm(const struct device *device)
{
    return device->row.sm_major * 10 + device->row.sm_minor;
}

// Sorts them, and sets their reach.
void ranges_index(range_list *ranges);
// By device, grid and block index.
int compare_blocks(const struct block *a, const struct block *b);

#endif
