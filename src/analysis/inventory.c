#include "analysis/inventory.h"

#include "core/memory.h"

struct device_use device_use(const struct core *core, const struct device *device)
{
    struct device_use use = {0};
    for (size_t i = 0; i < core->blocks.count; i++) {
        const struct block *block = &core->blocks.items[i];
        if (block->sm->device == device) {
            use.sms += i == 0 || block[-1].sm != block->sm;
            use.warps += block->warp_count;
        }
    }
    for (size_t i = 0; i < core->grids.count; i++)
        if (core->grids.items[i]->device == device) {
            use.grids++;
            use.threads += core->grids.items[i]->live_threads;
        }
    return use;
}

const char *grid_status_name(const struct grid *grid)
{
    static const char *const names[] = {"invalid",  "pending",    "active",
                                        "sleeping", "terminated", "undetermined"};
    return grid->row.status < COUNT_OF(names) ? names[grid->row.status] : "unknown";
}

struct module_summary summarize_module(struct program *program, size_t number)
{
    const struct core *core = program->core;
    struct module_summary summary = {.number = number, .module = &core->modules.items[number]};
    const struct binary *binary = program_binary(program, summary.module);
    for (size_t i = 0; i < core->grids.count && !summary.in_use; i++)
        if ((summary.in_use = core->grids.items[i]->module == summary.module))
            summary.example = place_names(grid_kernel(program, core->grids.items[i]));
    if (!binary)
        return summary;
    summary.image = binary->image;
    summary.loaded = binary->image->functions.count;
    summary.debug = debug_level_name(image_debug_level(binary->image));
    for (size_t i = 0; i < summary.loaded && !summary.example; i++)
        if (binary->image->functions.items[i].symbol->is_kernel)
            summary.example = program_names(program, binary->image->functions.items[i].symbol->name);
    return summary;
}

struct dumped_sizes dumped_sizes(struct core *core, const struct lane *lane)
{
    struct dumped_sizes sizes = {0};
    for (size_t i = 0; i < core->ranges.count; i++) {
        const struct memory_range *range = &core->ranges.items[i];
        uint64_t from = i ? MAX(range[-1].reach, range->address) : range->address;
        sizes.global += range->reach - MIN(from, range->reach);
    }
    if (lane) {
        uint64_t start;
        sizes.shared = lane->warp->block->shared.size;
        sizes.local = lane_local_memory(core, lane, &start).size;
        sizes.parameters = lane->warp->block->grid->parameters.size;
    }
    return sizes;
}
