// Builds the model from the tables, one level of the hierarchy after another, so that a level has stopped
// growing by the time its children point into it.
#include "core/core.h"

#include "base/map.h"
#include "core/notes.h"
#include "core/salvage.h"
#include "core/sections.h"

enum { LONGEST_STRING = 4096 };

// Where a row came from, which is what its children refer to.
struct origin {
    uint32_t section, row;
};
typedef ARRAY(struct origin) origins;

struct loader {
    struct core *core;
    struct section_index index;
    origins devices, contexts, sms, blocks;
    struct map contexts_by_handle, modules_by_handle, grids_by_id;
    uint64_t table_bytes, image_bytes;
};

struct table {
    uint32_t section, stride;
    uint64_t offset, rows;
};

static struct table open_table(struct loader *loader, enum section_kind kind, struct origin parent,
                               size_t base_size)
{
    struct core *core = loader->core;
    const struct section *section = sections_claim(&loader->index, kind, parent.section, parent.row);
    if (!section || section->size == 0)
        return (struct table){0};
    struct extent extent = section_extent(core, section);
    const char *problem = NULL;
    // Tables that overlap could describe far more rows than the file has bytes.
    loader->table_bytes += extent.size;
    if (loader->table_bytes > store_size(core->store))
        problem = "overlaps other tables";
    else if (section->stride < base_size)
        problem = "has rows shorter than any driver writes";
    bool usable = extent.presence == PRESENT && !problem;
    if (usable && extent.size % section->stride)
        problem = "ends inside a row";
    if (problem)
        damage_note(core->damage, "the %s in section %" PRIu32 " %s", section_kind_name(kind), section->index,
                    problem);
    if (!usable || problem)
        core->threads_lost |= kind == SECTION_DEVICES || kind == SECTION_SMS || kind == SECTION_BLOCKS ||
                              kind == SECTION_WARPS || kind == SECTION_LANES;
    if (!usable)
        return (struct table){0};
    return (struct table){section->index, section->stride, extent.offset,
                          MIN(extent.size / section->stride, UINT32_MAX)};
}

// `row` is zeroed, so the fields that an older driver did not write stay zero.
static void read_row(struct loader *loader, const struct table *table, uint32_t number, void *row,
                     size_t size)
{
    loader->core->threads_lost |= !store_read(
        loader->core->store, table->offset + (uint64_t)number * table->stride, MIN(size, table->stride), row);
}

static struct extent claim_bytes(struct loader *loader, enum section_kind kind, struct origin parent)
{
    struct extent extent =
        section_extent(loader->core, sections_claim(&loader->index, kind, parent.section, parent.row));
    if (kind != SECTION_RELOCATED_IMAGE && kind != SECTION_PLAIN_IMAGE)
        return extent;
    // One image under a million names would be opened a million times.
    loader->image_bytes += extent.size;
    if (loader->image_bytes <= store_size(loader->core->store))
        return extent;
    damage_note(loader->core->damage, "some images overlap others, and were skipped");
    return (struct extent){.presence = DAMAGED};
}

static void remember(origins *list, const struct table *table, uint32_t row)
{
    struct origin *origin = ARRAY_PUSH(list);
    if (origin)
        *origin = (struct origin){table->section, row};
}

// Handles are unique within their device only. The first of two equal ones wins.
static void register_handle(struct map *map, const struct device *device, uint64_t handle, void *item)
{
    uint64_t key[] = {(uintptr_t)device, handle};
    if (!map_get(map, key, sizeof key))
        map_put(map, key, sizeof key, item);
}

static void *find_handle(const struct map *map, const struct device *device, uint64_t handle)
{
    uint64_t key[] = {(uintptr_t)device, handle};
    return map_get(map, key, sizeof key);
}

// NULL when it is empty or unreadable.
static const char *read_string(struct loader *loader, uint64_t offset)
{
    const struct extent *strings = &loader->index.strings;
    if (offset >= strings->size) {
        if (offset)
            damage_note(loader->core->damage, "some names are missing from the core's string table");
        return NULL;
    }
    uint64_t size = MIN(strings->size - offset, (uint64_t)LONGEST_STRING);
    const char *text = (const char *)store_view(loader->core->store, strings->offset + offset, size);
    return text && *text ? arena_string(&loader->core->arena, text, strnlen(text, size)) : NULL;
}

static void load_metadata(struct loader *loader)
{
    struct core *core = loader->core;
    struct table table = open_table(loader, SECTION_METADATA, (struct origin){0}, sizeof core->metadata);
    core->has_metadata = table.rows > 0;
    if (core->has_metadata) {
        read_row(loader, &table, 0, &core->metadata, sizeof core->metadata);
        core->generator = read_string(loader, core->metadata.generator);
    }
}

static void load_devices(struct loader *loader)
{
    struct table table = open_table(loader, SECTION_DEVICES, (struct origin){0}, ROW_BASE_DEVICE);
    for (uint32_t row = 0; row < table.rows; row++) {
        struct device *device = ARRAY_PUSH(&loader->core->devices);
        if (!device)
            break;
        read_row(loader, &table, row, &device->row, sizeof device->row);
        device->name = read_string(loader, device->row.name);
        device->chip = read_string(loader, device->row.chip);
        device->isa = read_string(loader, device->row.isa);
        remember(&loader->devices, &table, row);
    }
}

static void load_contexts(struct loader *loader, size_t device)
{
    struct table table =
        open_table(loader, SECTION_CONTEXTS, loader->devices.items[device], sizeof(struct context_row));
    for (uint32_t row = 0; row < table.rows; row++) {
        struct context *context = ARRAY_PUSH(&loader->core->contexts);
        if (!context)
            break;
        read_row(loader, &table, row, &context->row, sizeof context->row);
        context->device = &loader->core->devices.items[device];
        loader->core->devices.items[device].has_context = true;
        remember(&loader->contexts, &table, row);
    }
}

static void load_modules(struct loader *loader, size_t parent)
{
    struct context *context = &loader->core->contexts.items[parent];
    register_handle(&loader->contexts_by_handle, context->device, context->row.handle, context);
    struct table table =
        open_table(loader, SECTION_MODULES, loader->contexts.items[parent], sizeof(struct module_row));
    for (uint32_t row = 0; row < table.rows; row++) {
        struct module *module = ARRAY_PUSH(&loader->core->modules);
        if (!module)
            break;
        struct origin origin = {table.section, row};
        read_row(loader, &table, row, &module->handle, sizeof module->handle);
        module->context = context;
        module->relocated = claim_bytes(loader, SECTION_RELOCATED_IMAGE, origin);
        module->plain = claim_bytes(loader, SECTION_PLAIN_IMAGE, origin);
    }
}

static struct grid *add_grid(struct loader *loader, const struct device *device, const struct grid_row *row)
{
    struct grid *grid = ARENA_NEW(&loader->core->arena, struct grid, 1);
    struct grid **slot = grid ? ARRAY_PUSH(&loader->core->grids) : NULL;
    if (!slot)
        return NULL;
    *slot = grid;
    grid->row = *row;
    grid->device = device;
    grid->context = find_handle(&loader->contexts_by_handle, device, row->context);
    grid->module = find_handle(&loader->modules_by_handle, device, row->module);
    register_handle(&loader->grids_by_id, device, row->id, grid);
    return grid;
}

static void load_banks(struct loader *loader, struct grid *grid, struct origin origin)
{
    struct table table = open_table(loader, SECTION_CONSTANT_BANKS, origin, sizeof(struct bank_row));
    struct bank_row *banks = ARENA_NEW(&loader->core->arena, struct bank_row, table.rows);
    if (!banks)
        return;
    for (uint32_t row = 0; row < table.rows; row++)
        read_row(loader, &table, row, &banks[row], sizeof banks[row]);
    grid->banks = banks;
    grid->bank_count = table.rows;
}

static void load_grids(struct loader *loader, size_t device)
{
    struct table table = open_table(loader, SECTION_GRIDS, loader->devices.items[device], ROW_BASE_GRID);
    for (uint32_t row = 0; row < table.rows; row++) {
        struct grid_row fields = {0};
        read_row(loader, &table, row, &fields, sizeof fields);
        struct grid *grid = add_grid(loader, &loader->core->devices.items[device], &fields);
        if (!grid)
            break;
        struct origin origin = {table.section, row};
        grid->parameters = claim_bytes(loader, SECTION_PARAMETERS, origin);
        load_banks(loader, grid, origin);
    }
}

// cuda-gdb needs a row for every SM of a GPU in use, so a driver writes them all.
static void check_sms(struct loader *loader, const struct device *device, size_t first)
{
    struct core *core = loader->core;
    size_t count = core->sms.count - first, zeros = 0;
    for (size_t i = first; i < core->sms.count; i++)
        zeros += core->sms.items[i].row.id == 0;
    if (device->has_context && count < MAX(device->row.sms, 1))
        damage_note(core->damage,
                    "device %" PRIu32 " is in use and has %" PRIu32 " SMs, but the core has rows for %zu",
                    device->row.id, device->row.sms, count);
    else if (zeros > 1)
        damage_note(core->damage, "device %" PRIu32 ": its SM table has zeros in place of rows",
                    device->row.id);
    else
        return;
    core->threads_lost = true;
}

static void load_sms(struct loader *loader, size_t device)
{
    struct table table = open_table(loader, SECTION_SMS, loader->devices.items[device], ROW_BASE_SM);
    size_t first = loader->core->sms.count;
    for (uint32_t row = 0; row < table.rows; row++) {
        struct sm *sm = ARRAY_PUSH(&loader->core->sms);
        if (!sm)
            break;
        read_row(loader, &table, row, &sm->row, sizeof sm->row);
        sm->device = &loader->core->devices.items[device];
        sm->exception_text = sm->row.exception_text ? read_string(loader, sm->row.exception_text) : NULL;
        remember(&loader->sms, &table, row);
    }
    check_sms(loader, &loader->core->devices.items[device], first);
}

static void load_blocks(struct loader *loader, size_t parent)
{
    const struct sm *sm = &loader->core->sms.items[parent];
    struct table table = open_table(loader, SECTION_BLOCKS, loader->sms.items[parent], ROW_BASE_BLOCK);
    for (uint32_t row = 0; row < table.rows; row++) {
        struct block *block = ARRAY_PUSH(&loader->core->blocks);
        if (!block)
            break;
        read_row(loader, &table, row, &block->row, sizeof block->row);
        block->sm = sm;
        block->shared = claim_bytes(loader, SECTION_SHARED, (struct origin){table.section, row});
        block->grid = find_handle(&loader->grids_by_id, sm->device, block->row.grid);
        if (!block->grid) {
            damage_note(loader->core->damage, "grid %" PRIu64 " has blocks, but is not in the grid table",
                        block->row.grid);
            block->grid = add_grid(loader, sm->device, &(struct grid_row){.id = block->row.grid});
        }
        if (!block->grid)
            break;
        block->grid->live_blocks++;
        remember(&loader->blocks, &table, row);
    }
}

static void load_warp_sections(struct loader *loader, struct warp *warp, struct origin origin)
{
    warp->uniform_registers = claim_bytes(loader, SECTION_UNIFORM_REGISTERS, origin);
    warp->uniform_predicates = claim_bytes(loader, SECTION_UNIFORM_PREDICATES, origin);
    warp->convergence_barriers = claim_bytes(loader, SECTION_CONVERGENCE_BARRIERS, origin);
    struct table lanes = open_table(loader, SECTION_LANES, origin, ROW_BASE_LANE);
    if (lanes.rows == 0)
        return;
    warp->lane_table = (struct extent){lanes.offset, lanes.rows * lanes.stride, PRESENT};
    warp->lane_stride = lanes.stride;
    warp->lane_sections =
        lane_filings_find(loader->index.lanes, loader->index.stretches, lanes.section, &loader->core->arena);
}

static void load_warps(struct loader *loader, size_t parent)
{
    struct core *core = loader->core;
    struct block *block = &core->blocks.items[parent];
    struct table table = open_table(loader, SECTION_WARPS, loader->blocks.items[parent], ROW_BASE_WARP);
    block->first_warp = core->warps.count;
    if (table.rows == 0 &&
        !sections_claim(&loader->index, SECTION_WARPS, loader->blocks.items[parent].section,
                        loader->blocks.items[parent].row)) {
        damage_note(core->damage, "some blocks have no warp table");
        core->threads_lost = true;
    }
    for (uint32_t row = 0; row < table.rows; row++) {
        struct warp *warp = ARRAY_PUSH(&core->warps);
        if (!warp)
            break;
        read_row(loader, &table, row, &warp->row, sizeof warp->row);
        warp->block = block;
        warp->has_shared_size = table.stride >= offsetof(struct warp_row, padding2) &&
                                warp->row.shared_size != CUDBGCORE_UNKNOWN_SIZE;
        warp->has_barrier_scope =
            table.stride >= offsetof(struct warp_row, padding3) && warp->row.barrier_scope != UINT32_MAX;
        warp->barrier_text = warp->row.barrier_text ? read_string(loader, warp->row.barrier_text) : NULL;
        load_warp_sections(loader, warp, (struct origin){table.section, row});
        if (warp->lane_table.size && memcmp(&warp->row, &(struct warp_row){0}, sizeof warp->row) == 0) {
            damage_note(core->damage,
                        "some warps have lanes, but their rows are all zeros: the file has holes");
            core->threads_lost = true;
        }
        block->warp_count++;
        block->grid->live_threads += (size_t)__builtin_popcount(warp->row.valid_lanes);
    }
}

void ranges_index(range_list *ranges)
{
    ARRAY_SORT(ranges, compare_leading_u64);
    uint64_t reach = 0;
    for (size_t i = 0; i < ranges->count; i++)
        ranges->items[i].reach = reach = MAX(reach, ranges->items[i].address + ranges->items[i].size);
}

static void load_ranges(struct loader *loader)
{
    struct core *core = loader->core;
    for (size_t i = loader->index.kind_start[SECTION_MANAGED];
         i < loader->index.kind_start[SECTION_GLOBAL + 1]; i++) {
        const struct section *section = &loader->index.sections.items[i];
        if (section->size == 0)
            continue;
        if (!range_fits(section->address, section->size, UINT64_MAX)) {
            damage_note(core->damage, "the memory in section %" PRIu32 " wraps around the address space",
                        section->index);
            continue;
        }
        struct memory_range *range = ARRAY_PUSH(&core->ranges);
        if (!range)
            return;
        *range = (struct memory_range){section->address, section->size, 0, section_extent(core, section),
                                       section->kind == SECTION_MANAGED};
    }
    ranges_index(&core->ranges);
}

static void load_children(struct loader *loader, const origins *parents,
                          void (*load)(struct loader *, size_t))
{
    for (size_t parent = 0; parent < parents->count && !heap_ran_out(); parent++)
        load(loader, parent);
}

static failure *load_tables(struct loader *loader)
{
    struct core *core = loader->core;
    load_metadata(loader);
    load_devices(loader);
    load_children(loader, &loader->devices, load_contexts);
    load_children(loader, &loader->contexts, load_modules);
    for (size_t i = 0; i < core->modules.count && !heap_ran_out(); i++) {
        struct module *module = &core->modules.items[i];
        register_handle(&loader->modules_by_handle, module->context->device, module->handle, module);
    }
    load_children(loader, &loader->devices, load_grids);
    load_children(loader, &loader->devices, load_sms);
    load_children(loader, &loader->sms, load_blocks);
    load_children(loader, &loader->blocks, load_warps);
    load_ranges(loader);
    if (heap_ran_out())
        return fail_memory();
    if (core->devices.count == 0)
        return fail(CUDBGCORE_DAMAGED, "the core has no readable device table, so no thread can be found");
    sections_report_orphans(core, &loader->index);
    return NULL;
}

static void inherit_damage(struct core *core)
{
    for (size_t i = 0; i < core->coverage.gaps.count; i++)
        if (same_text(core->coverage.gaps.items[i].what, GAP_DAMAGE))
            damage_note(core->damage, INHERITED_DAMAGE "%s", core->coverage.gaps.items[i].why);
}

static failure *load(struct core *core)
{
    failure *error = container_read(core->store, &core->container);
    if (error)
        return error;
    core->threads_lost = damage_absorb(core->damage, container_check_table(core->store, &core->container));
    struct loader loader = {.core = core};
    error = sections_scan(core, &loader.index);
    if (!error)
        error = load_tables(&loader);
    if (!error)
        core_read_coverage(core);
    inherit_damage(core);
    sections_free(&loader.index);
    free(loader.devices.items);
    free(loader.contexts.items);
    free(loader.sms.items);
    free(loader.blocks.items);
    map_free(&loader.contexts_by_handle, NULL);
    map_free(&loader.modules_by_handle, NULL);
    map_free(&loader.grids_by_id, NULL);
    return error;
}

failure *core_open(struct store *store, struct damage *damage, progress_report *progress, struct core **out)
{
    struct core *core = heap_alloc(1, sizeof *core);
    if (!core)
        return fail_memory();
    core->store = store;
    core->damage = damage;
    store_log_to(store, damage);
    failure *error = load(core);
    if (error && error->code == CUDBGCORE_DAMAGED && core->container.header.e_machine) {
        damage_absorb(damage, error);
        error = core_salvage(core, progress);
    }
    if (error)
        core_close(core);
    else
        *out = core;
    return error;
}

void core_close(struct core *core)
{
    if (!core)
        return;
    free(core->devices.items);
    free(core->contexts.items);
    free(core->modules.items);
    free(core->grids.items);
    free(core->sms.items);
    free(core->blocks.items);
    free(core->warps.items);
    free(core->ranges.items);
    free(core->notes.items);
    free(core->coverage.gaps.items);
    free(core->coverage.ranges.items);
    host_record_free(&core->host);
    arena_free(&core->arena);
    free(core);
}

int compare_blocks(const struct block *a, const struct block *b)
{
    if (a->sm->device != b->sm->device)
        return COMPARE(a->sm->device->row.id, b->sm->device->row.id);
    if (a->row.grid != b->row.grid)
        return COMPARE(a->row.grid, b->row.grid);
    return compare_xyz(a->row.index, b->row.index);
}
