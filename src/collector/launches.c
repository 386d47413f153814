// What the host set up: devices, contexts, modules and grids.
#include "collector/collection.h"
#include "cubin/parameters.h"
#include "writer/writer.h"

#include <unistd.h>

enum { CONSTANT_BANKS = 32, MOST_PARAMETER_BYTES = 64 << 10 };

// A count that cannot be read, or makes no sense, becomes `otherwise`.
#define READ_COUNT(collection, name, id, count, most, otherwise)                         \
    do {                                                                                 \
        if (!NEED(collection, "device_details", name, id, &(count)) || (count) > (most)) \
            (count) = (otherwise);                                                       \
    } while (0)

static void collect_device(struct collection *collection, uint32_t id)
{
    char name[256] = "", chip[256] = "", isa[64] = "";
    struct cudbgcore_device device = {
        .size = sizeof device, .name = name, .chip = chip, .convergence_barriers = CUDBG_MAX_WARP_BARRIERS};
    if (!NEED(collection, "device_details", getDeviceName, id, name, sizeof name - 1))
        name[0] = 0;
    if (!NEED(collection, "device_details", getDeviceType, id, chip, sizeof chip - 1))
        chip[0] = 0;
    if (NEED(collection, "device_details", getSmType, id, isa, sizeof isa - 1) && starts_with(isa, "sm_")) {
        uint32_t version = (uint32_t)strtoul(isa + strlen("sm_"), NULL, 10);
        device.sm_major = version / 10;
        device.sm_minor = device.sm_major ? version % 10 : 0;
    }
    if (!NEED(collection, "device_details", getDevicePCIBusInfo, id, &device.pci_bus, &device.pci_device))
        device.pci_bus = device.pci_device = 0;
    READ_COUNT(collection, getNumSMs, id, device.sms, UINT16_MAX, CUDBG_MAX_SMS);
    READ_COUNT(collection, getNumWarps, id, device.warps_per_sm, SM_WARPS, SM_WARPS);
    READ_COUNT(collection, getNumRegisters, id, device.registers_per_lane, 256, 255);
    READ_COUNT(collection, getNumPredicates, id, device.predicates_per_lane, 32, 8);
    READ_COUNT(collection, getNumUniformRegisters, id, device.uniform_registers, 256, 0);
    READ_COUNT(collection, getNumUniformPredicates, id, device.uniform_predicates, 32, 0);
    // Every device must be added, or the later ones would get its number.
    device.sms = MAX(device.sms, 1);
    device.warps_per_sm = MAX(device.warps_per_sm, 1);
    device.registers_per_lane = MAX(device.registers_per_lane, 1);
    device.predicates_per_lane = MAX(device.predicates_per_lane, 1);
    if (!written(collection, "devices", cudbgcore_writer_add_device(collection->writer, &device)))
        return;
    device.name = device.chip = NULL;
    ARRAY_ADD(&collection->devices, device);
}

void collect_devices(struct collection *collection)
{
    const struct inventory *inventory = collection->plan->inventory;
    uint32_t count = 0;
    if (!NEED(collection, "device_details", getNumDevices, &count)) {
        count = 1;
        for (size_t i = 0; i < inventory->contexts.count; i++)
            count = MAX(count, inventory->contexts.items[i].device + 1);
    }
    for (uint32_t id = 0; id < MIN(count, CUDBG_MAX_DEVICES); id++)
        collect_device(collection, id);
}

static void collect_context(struct collection *collection, uint32_t device, uint64_t handle)
{
    const struct inventory *inventory = collection->plan->inventory;
    bool is_new;
    if (!remember(&collection->contexts, &handle, sizeof handle, 1, &is_new) || !is_new)
        return;
    struct cudbgcore_context context = {.size = sizeof context, .handle = handle, .device = device};
    for (size_t i = 0; i < inventory->contexts.count; i++)
        if (inventory->contexts.items[i].handle == handle &&
            inventory->contexts.items[i].host_thread != UINT32_MAX)
            context.host_thread = inventory->contexts.items[i].host_thread;
    written(collection, "contexts", cudbgcore_writer_add_context(collection->writer, &context));
}

// Read now, not when it was announced: lazy loading changes the relocated image. NULL when it cannot be had.
static void *fetch_image(struct collection *collection, const struct live_module *module,
                         CUDBGElfImageType type)
{
    const char *what = type == CUDBG_ELF_IMAGE_TYPE_RELOCATED ? "images" : "plain_images";
    void *bytes =
        may_add(collection, what, module->size + REGION_OVERHEAD) ? heap_alloc(1, module->size + 1) : NULL;
    if (bytes &&
        NEED(collection, what, getElfImageByHandle, module->device, module->image, type, bytes,
             module->size) &&
        (is_cubin((struct span){bytes, module->size}) ||
         note_gap(collection, what, "what the driver gave is no cubin")))
        return bytes;
    free(bytes);
    return NULL;
}

// A grid needs a module, so a running one without an image gets an empty cubin.
static const struct known_module *collect_module(struct collection *collection,
                                                 const struct live_module *live, bool is_running)
{
    bool is_new;
    struct known_module *known =
        remember(&collection->modules, &live->handle, sizeof live->handle, sizeof *known, &is_new);
    if (!known || !is_new)
        return known;
    collect_context(collection, live->device, live->context);
    known->bytes = live->size ? fetch_image(collection, live, CUDBG_ELF_IMAGE_TYPE_RELOCATED) : NULL;
    // No reader needs the plain image, so it must not crowd out what one does.
    bool wants_plain = known->bytes && (live->size <= room_left(collection) / 4 ||
                                        note_gap(collection, "plain_images", "no room within --max-size"));
    void *plain = wants_plain ? fetch_image(collection, live, CUDBG_ELF_IMAGE_TYPE_NONRELOCATED) : NULL;
    struct cudbgcore_module module = {sizeof module,
                                      live->handle,
                                      live->context,
                                      known->bytes ? known->bytes : empty_cubin().bytes,
                                      known->bytes ? live->size : empty_cubin().size,
                                      plain,
                                      plain ? live->size : 0};
    if (known->bytes || is_running)
        written(collection, "images", cudbgcore_writer_add_module(collection->writer, &module));
    free(plain);
    if (known->bytes && (is_running || collection->plan->memory == MEMORY_ALL))
        damage_absorb(&collection->image_damage, image_open((struct span){known->bytes, live->size}, "",
                                                            &collection->image_damage, &known->image));
    if (known->image && !is_running)
        add_variables(&collection->regions, known->image);
    if (!is_running) {
        image_close(known->image);
        free(known->bytes);
        *known = (struct known_module){0};
    }
    return known;
}

static const struct known_module *collect_running_module(struct collection *collection,
                                                         const CUDBGGridInfo *info)
{
    const struct inventory *inventory = collection->plan->inventory;
    for (size_t i = 0; i < inventory->modules.count; i++)
        if (inventory->modules.items[i].handle == info->module)
            return collect_module(collection, &inventory->modules.items[i], true);
    note_gap(collection, "images", "the module of a running grid is not known");
    return collect_module(collection, &(struct live_module){info->module, info->context, .device = info->dev},
                          true);
}

void collect_idle_code(struct collection *collection)
{
    const struct inventory *inventory = collection->plan->inventory;
    for (size_t i = 0; i < inventory->contexts.count; i++)
        collect_context(collection, inventory->contexts.items[i].device, inventory->contexts.items[i].handle);
    for (size_t i = 0; i < inventory->modules.count; i++)
        collect_module(collection, &inventory->modules.items[i], false);
}

// The API does not say where the parameters lie; the image does.
static void read_parameters(struct collection *collection, const struct sighting *warp,
                            const struct image *image, struct cudbgcore_grid *grid)
{
    const struct symbol *kernel = image ? image_function_at(image, grid->entry) : NULL;
    struct parameter_layout layout = kernel ? kernel_parameters(image, kernel) : (struct parameter_layout){0};
    uint32_t size = 0;
    for (size_t i = 0; i < layout.parameters.count; i++)
        size = MAX(size, layout.parameters.items[i].offset + layout.parameters.items[i].size);
    free(layout.parameters.items);
    grid->parameter_offset = layout.bank_offset;
    void *bytes =
        layout.known && size <= MOST_PARAMETER_BYTES ? arena_alloc(&collection->arena, size + 1, 1) : NULL;
    if (!bytes) {
        note_gap(collection, "parameters", "the kernel's image does not lay them out");
    } else if (size == 0 ||
               NEED(collection, "parameters", readParamMemory, AT(warp), layout.bank_offset, bytes, size)) {
        grid->parameters = bytes;
        grid->parameter_size = size;
    }
}

static size_t read_banks(struct collection *collection, const struct sighting *warp,
                         struct cudbgcore_bank *banks)
{
    size_t count = 0;
    for (uint32_t id = 0; id < CONSTANT_BANKS; id++) {
        banks[count].id = id;
        if (TRY(collection, getConstBankAddress, warp->device, warp->state.gridId, id, &banks[count].address,
                &banks[count].length))
            count++;
        // How many banks there are is not documented, so a bad number is no failure.
        else if (collection->result != CUDBG_ERROR_MISSING_DATA &&
                 collection->result != CUDBG_ERROR_INVALID_ARGS)
            note_failed_call(collection, "constant_banks");
    }
    return count;
}

// Without the grid's description, its dimensions are enough to keep its threads.
static bool read_grid_info(struct collection *collection, const struct sighting *warp, CUDBGGridInfo *info)
{
    if (NEED(collection, "grid_details", getGridInfo, warp->device, warp->state.gridId, info))
        return true;

    *info = (CUDBGGridInfo){.dev = warp->device,
                            .context = inventory_context(collection->plan->inventory, warp->device),
                            .module = UINT64_MAX - warp->device};
    return NEED(collection, "grids", getGridDim, AT(warp), &info->gridDim) &&
           NEED(collection, "grids", getBlockDim, AT(warp), &info->blockDim);
}

static void add_grid(struct collection *collection, const struct sighting *warp, const CUDBGGridInfo *info,
                     struct known_grid *known)
{
    const struct known_module *module = collect_running_module(collection, info);
    const struct image *image = module ? module->image : NULL;
    struct cudbgcore_bank banks[CONSTANT_BANKS];
    struct cudbgcore_grid grid = {
        .size = sizeof grid,
        .id = warp->state.gridId,
        .module = info->module,
        .function = info->function,
        .entry = info->functionEntry,
        .parent = info->origin == CUDBG_KNL_ORIGIN_GPU ? PARENT_GRID(info) : 0,
        .grid_dim = DIM3(info->gridDim),
        .block_dim = DIM3(info->blockDim),
        .cluster_dim = DIM3(info->clusterDim),
        .preferred_cluster_dim = DIM3(info->preferredClusterDim),
        .host_thread = info->tid,
        .system_kernel = info->type == CUDBG_KNL_TYPE_SYSTEM,
        .banks = banks,
        .bank_count = read_banks(collection, warp, banks),
    };
    CUDBGGridStatus status;
    CUDBGWarpResources resources;
    uint64_t value;
    grid.status = NEED(collection, "grid_details", getGridStatus, warp->device, grid.id, &status) &&
                          status <= CUDBG_GRID_STATUS_UNDETERMINED
                      ? status
                      : GRID_UNDETERMINED;
    grid.blocking = NEED(collection, "grid_details", getGridAttribute, AT(warp),
                         CUDBG_ATTR_GRID_LAUNCH_BLOCKING, &value) &&
                    value;
    if (TRY(collection, getGridAttribute, AT(warp), CUDBG_ATTR_GRID_TID, &value))
        grid.host_thread = (uint32_t)value;
    if (TRY(collection, readWarpResources, AT(warp), &resources))
        grid.registers = resources.numRegisters;
    read_parameters(collection, warp, image, &grid);
    known->is_written = written(collection, "grids", cudbgcore_writer_add_grid(collection->writer, &grid));
    known->parameters = (struct span){grid.parameters, grid.parameter_size};
    for (size_t i = 0; i < grid.bank_count; i++)
        ARRAY_ADD(&known->code_memory, ((struct region){banks[i].address, banks[i].length}));
    if (image)
        add_variables(&known->code_memory, image);
    ARRAY_ADD(&collection->grid_list, known);
}

struct known_grid *collect_grid(struct collection *collection, const struct sighting *warp)
{
    uint64_t key[] = {warp->device, warp->state.gridId};
    bool is_new;
    CUDBGGridInfo info;
    struct known_grid *known = remember(&collection->grids, key, sizeof key, sizeof *known, &is_new);
    if (known && is_new && read_grid_info(collection, warp, &info))
        add_grid(collection, warp, &info, known);
    return known && known->is_written ? known : NULL;
}

void collect_windows(struct collection *collection)
{
    const char *path = collection->plan->scratch_path;
    struct damage damage = {0};
    struct store *store = NULL;
    struct core *core = NULL;
    failure *error = NULL;
    if (may_add(collection, "windows", 0) &&
        NEED(collection, "windows", generateCoredump, path, CUDBG_COREDUMP_LIGHTWEIGHT_FLAGS) &&
        !(error = store_open(path, &store)))
        error = core_open(store, &damage, NULL, &core);
    unlink(path);
    if (error)
        note_gap(collection, "windows", error->message);
    for (size_t i = 0; core && i < core->contexts.count; i++)
        writer_set_windows(collection->writer, &core->contexts.items[i].row);
    if (core) {
        collection->metadata.driver_major = core->metadata.driver_major;
        collection->metadata.driver_minor = core->metadata.driver_minor;
    }
    failure_free(error);
    core_close(core);
    store_close(store);
}
