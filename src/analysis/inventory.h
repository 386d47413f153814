// What a core holds of devices, grids, images and memory.
#ifndef ANALYSIS_INVENTORY_H
#define ANALYSIS_INVENTORY_H

#include "core/lane.h"
#include "eval/program.h"

struct device_use {
    uint64_t sms, warps, threads, grids;
};

struct module_summary {
    size_t number, loaded;
    const struct module *module;
    const struct image *image; // NULL when there is none to read
    const char *debug;
    const struct names *example; // a running kernel, or else the first that is loaded
    bool in_use;
};

// In bytes. All but the global memory are those of one thread.
struct dumped_sizes {
    uint64_t global, shared, local, parameters;
};

struct device_use device_use(const struct core *core, const struct device *device);
const char *grid_status_name(const struct grid *grid);
struct module_summary summarize_module(struct program *program, size_t number);
// `lane` may be NULL.
struct dumped_sizes dumped_sizes(struct core *core, const struct lane *lane);

#endif
