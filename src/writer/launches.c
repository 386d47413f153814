// Writes what the host set up: devices, contexts, modules and grids.
#include "writer/writer.h"

#include "core/container.h"

enum { MOST_SMS = 65536, INSTRUCTION_SIZE = 16 };

struct written_context {
    uint32_t device;
    struct parent_row self;
    struct open_table *modules;
};

struct written_module {
    uint32_t device;
    uint64_t context;
};

failure *cudbgcore_writer_add_metadata(struct cudbgcore_writer *writer,
                                       const struct cudbgcore_metadata *metadata)
{
    HEAP_SCOPE(&writer->ran_out);
    failure *error = writer_accept(writer, metadata, sizeof *metadata);
    if (error)
        return error;
    if (writer->has_metadata)
        return REFUSE("the core already has its metadata");
    writer->has_metadata = true;
    struct metadata_row row = {writer_string(writer, metadata->generator),
                               metadata->driver_major,
                               metadata->driver_minor,
                               metadata->cuda_major,
                               metadata->cuda_minor,
                               metadata->flags,
                               metadata->time};
    writer_section(writer, SECTION_METADATA, NULL, &(Elf64_Shdr){.sh_size = sizeof row}, &row);
    return writer_status(writer);
}

static failure *check_device(const struct cudbgcore_device *device)
{
    if (!device->name || device->sm_minor > (device->sm_major ? 9 : 0))
        return REFUSE("a device needs a name and a compute capability");
    if (device->sms == 0 || device->sms > MOST_SMS || device->warps_per_sm == 0 ||
        device->warps_per_sm > SM_WARPS)
        return REFUSE("a device has 1 to %d SMs of 1 to %d warps", MOST_SMS, SM_WARPS);
    if (device->registers_per_lane == 0 || device->registers_per_lane > 256 ||
        device->uniform_registers > 256)
        return REFUSE("a device has 1 to 256 registers a lane, and at most 256 uniform ones");
    if (device->predicates_per_lane == 0 || device->predicates_per_lane > 32 ||
        device->uniform_predicates > 32 || device->convergence_barriers > 32)
        return REFUSE(
            "a device has 1 to 32 predicates, and at most 32 uniform ones and convergence barriers");
    return NULL;
}

// cuda-gdb wants a row for every SM, idle or not.
static bool add_sms(struct cudbgcore_writer *writer, struct written_device *device)
{
    device->sm_table = writer_table(writer, SECTION_SMS, &device->self);
    device->sms = ARENA_NEW(&writer->arena, struct written_sm, device->row.sms);
    if (!device->sm_table || !device->sms)
        return false;
    for (uint32_t id = 0; id < device->row.sms; id++) {
        struct written_sm *sm = &device->sms[id];
        sm->self = table_add_row(device->sm_table, &(struct sm_row){.id = id}, &device->self, "sm");
        sm->blocks = writer_table(writer, SECTION_BLOCKS, &sm->self);
        if (!sm->blocks)
            return false;
    }
    return !heap_ran_out();
}

failure *cudbgcore_writer_add_device(struct cudbgcore_writer *writer, const struct cudbgcore_device *device)
{
    HEAP_SCOPE(&writer->ran_out);
    failure *error = writer_accept(writer, device, sizeof *device);
    if (error || (error = check_device(device)))
        return error;
    if (!writer->device_table)
        writer->device_table = writer_table(writer, SECTION_DEVICES, NULL);
    struct written_device *added = writer->device_table ? ARRAY_PUSH(&writer->devices) : NULL;
    if (!added)
        return fail_memory();
    char isa[32];
    snprintf(isa, sizeof isa, "sm_%" PRIu32 "%" PRIu32, device->sm_major, device->sm_minor);
    added->row = (struct device_row){
        .id = (uint32_t)writer->devices.count - 1,
        .pci_bus = device->pci_bus,
        .pci_device = device->pci_device,
        .sms = device->sms,
        .warps_per_sm = device->warps_per_sm,
        .lanes_per_warp = WARP_LANES,
        .registers_per_lane = device->registers_per_lane,
        .predicates_per_lane = device->predicates_per_lane,
        .sm_major = device->sm_major,
        .sm_minor = device->sm_minor,
        .instruction_size = INSTRUCTION_SIZE,
        .uniform_registers = device->uniform_registers,
        .uniform_predicates = device->uniform_predicates,
        .convergence_barriers = device->convergence_barriers,
    };
    added->row.name = writer_string(writer, device->name);
    added->row.chip = writer_string(writer, device->chip);
    added->row.isa = writer_string(writer, isa);
    added->self = table_add_row(writer->device_table, &added->row, NULL, "dev");
    added->contexts = writer_table(writer, SECTION_CONTEXTS, &added->self);
    added->grids = writer_table(writer, SECTION_GRIDS, &added->self);
    return added->contexts && added->grids && add_sms(writer, added) ? writer_status(writer) : fail_memory();
}

failure *cudbgcore_writer_add_context(struct cudbgcore_writer *writer,
                                      const struct cudbgcore_context *context)
{
    HEAP_SCOPE(&writer->ran_out);
    failure *error = writer_accept(writer, context, sizeof *context);
    if (error)
        return error;
    if (context->device >= writer->devices.count)
        return REFUSE("context 0x%" PRIx64 ": device %" PRIu32 " was not added", context->handle,
                      context->device);
    if (context->handle == 0 || map_get(&writer->contexts, &context->handle, sizeof context->handle))
        return REFUSE("context 0x%" PRIx64 ": the handle is 0 or already in use", context->handle);
    if (context->host_thread == UINT32_MAX)
        return REFUSE("context 0x%" PRIx64 ": the host thread is -1; give 0 when it is unknown",
                      context->handle);
    struct written_context *added =
        map_put_new(&writer->contexts, &context->handle, sizeof context->handle, sizeof *added);
    if (!added)
        return fail_memory();
    struct written_device *device = &writer->devices.items[context->device];
    struct context_row row = {context->handle,        context->shared_window, context->local_window,
                              context->global_window, context->device,        context->host_thread};
    added->device = context->device;
    added->self = table_add_row(device->contexts, &row, &device->self, "ctx");
    added->modules = writer_table(writer, SECTION_MODULES, &added->self);
    return added->modules ? writer_status(writer) : fail_memory();
}

void writer_set_windows(struct cudbgcore_writer *writer, const struct context_row *source)
{
    const struct written_context *context =
        map_get(&writer->contexts, &source->handle, sizeof source->handle);
    const struct text *rows = context ? &writer->devices.items[context->device].contexts->rows : NULL;
    size_t first = offsetof(struct context_row, shared_window), end = offsetof(struct context_row, device);
    if (rows && !writer->ran_out)
        memcpy(rows->bytes + context->self.row * sizeof *source + first, (const char *)source + first,
               end - first);
}

failure *cudbgcore_writer_add_module(struct cudbgcore_writer *writer, const struct cudbgcore_module *module)
{
    HEAP_SCOPE(&writer->ran_out);
    failure *error = writer_accept(writer, module, sizeof *module);
    if (error)
        return error;
    struct written_context *context = map_get(&writer->contexts, &module->context, sizeof module->context);
    if (!context)
        return REFUSE("module 0x%" PRIx64 ": context 0x%" PRIx64 " was not added", module->handle,
                      module->context);
    if (module->handle == 0 || map_get(&writer->modules, &module->handle, sizeof module->handle))
        return REFUSE("module 0x%" PRIx64 ": the handle is 0 or already in use", module->handle);
    if (!module->relocated_image ||
        !is_cubin((struct span){module->relocated_image, module->relocated_size}) ||
        (module->plain_image && !is_cubin((struct span){module->plain_image, module->plain_size})))
        return REFUSE("module 0x%" PRIx64 ": an image is missing or is not a cubin", module->handle);
    struct written_module *added =
        map_put_new(&writer->modules, &module->handle, sizeof module->handle, sizeof *added);
    if (!added)
        return fail_memory();
    *added = (struct written_module){context->device, module->context};
    struct parent_row self = table_add_row(context->modules, &(struct module_row){module->handle}, NULL, "");
    // All of a context's images have one name.
    memcpy(self.suffix, context->self.suffix, sizeof self.suffix);
    writer_section(writer, SECTION_RELOCATED_IMAGE, &self, &(Elf64_Shdr){.sh_size = module->relocated_size},
                   module->relocated_image);
    if (module->plain_image)
        writer_section(writer, SECTION_PLAIN_IMAGE, &self, &(Elf64_Shdr){.sh_size = module->plain_size},
                       module->plain_image);
    return writer_status(writer);
}

const struct grid_row *writer_find_grid(const struct cudbgcore_writer *writer, uint32_t device, uint64_t id)
{
    uint64_t key[] = {device, id};
    return map_get(&writer->grids, key, sizeof key);
}

static failure *check_grid(const struct cudbgcore_writer *writer, const struct cudbgcore_grid *grid,
                           const struct written_module *module)
{
    if (grid->id == 0 || writer_find_grid(writer, module->device, grid->id))
        return REFUSE("grid %" PRIu64 ": the id is 0 or already in use on its device", grid->id);
    if (volume_xyz(grid->grid_dim) == 0 || volume_xyz(grid->block_dim) == 0)
        return REFUSE("grid %" PRIu64 ": a dimension is 0", grid->id);
    if (grid->status > GRID_UNDETERMINED)
        return REFUSE("grid %" PRIu64 ": there is no status %" PRIu32, grid->id, grid->status);
    if ((grid->bank_count && !grid->banks) || (grid->parameter_size && !grid->parameters))
        return REFUSE("grid %" PRIu64 ": its banks or parameters have a size but no bytes", grid->id);
    return NULL;
}

failure *cudbgcore_writer_add_grid(struct cudbgcore_writer *writer, const struct cudbgcore_grid *grid)
{
    HEAP_SCOPE(&writer->ran_out);
    _Static_assert(sizeof(struct cudbgcore_bank) == sizeof(struct bank_row),
                   "banks are written as they come");
    failure *error = writer_accept(writer, grid, sizeof *grid);
    if (error)
        return error;
    const struct written_module *module = map_get(&writer->modules, &grid->module, sizeof grid->module);
    if (!module)
        return REFUSE("grid %" PRIu64 ": module 0x%" PRIx64 " was not added", grid->id, grid->module);
    error = check_grid(writer, grid, module);
    if (error)
        return error;
    uint64_t key[] = {module->device, grid->id};
    struct grid_row *row = map_put_new(&writer->grids, key, sizeof key, sizeof *row);
    if (!row)
        return fail_memory();
    *row = (struct grid_row){
        .id = grid->id,
        .context = module->context,
        .function = grid->function,
        .entry = grid->entry,
        .module = grid->module,
        .parent = grid->parent,
        .parameter_offset = grid->parameter_offset,
        .kernel_type = grid->system_kernel ? KERNEL_SYSTEM : KERNEL_APPLICATION,
        .origin = grid->parent != 0,
        .status = grid->status ? grid->status : GRID_ACTIVE,
        .registers = grid->registers,
        .grid_dim = {XYZ(grid->grid_dim)},
        .block_dim = {XYZ(grid->block_dim)},
        .blocking = grid->blocking,
        .host_thread = grid->host_thread,
        .cluster_dim = {XYZ(grid->cluster_dim)},
        .preferred_cluster_dim = {XYZ(grid->preferred_cluster_dim)},
    };
    struct written_device *device = &writer->devices.items[module->device];
    struct parent_row self = table_add_row(device->grids, row, &device->self, "grid");
    if (grid->parameters)
        writer_section(writer, SECTION_PARAMETERS, &self, &(Elf64_Shdr){.sh_size = grid->parameter_size},
                       grid->parameters);
    if (grid->bank_count)
        writer_section(writer, SECTION_CONSTANT_BANKS, &self,
                       &(Elf64_Shdr){.sh_size = grid->bank_count * sizeof *grid->banks}, grid->banks);
    return writer_status(writer);
}
