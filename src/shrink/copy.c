#include "shrink/copy.h"

#include "eval/frames.h"
#include "writer/writer.h"

bool copier_check(struct copier *copier, failure *error)
{
    if (!error)
        return true;
    if (error->code == CUDBGCORE_INVALID)
        damage_absorb(copier->program->damage, fail_within(error, "left out"));
    else if (copier->error)
        failure_free(error);
    else
        copier->error = error;
    return false;
}

bool copier_has(const struct copier *copier, const void *original)
{
    return map_get(&copier->copied, (const void *)&original, sizeof original) != NULL;
}

// Whether it is still to be copied, which it then no longer is.
static bool claim(struct copier *copier, const void *original)
{
    return original && !copier->error && !copier_has(copier, original) &&
           copier_check(copier, map_put(&copier->copied, (const void *)&original, sizeof original, copier)
                                    ? NULL
                                    : fail_memory());
}

// NULL unless it is there and readable.
static const void *bytes_of(struct copier *copier, struct arena *arena, const struct extent *extent)
{
    void *bytes = extent->presence == PRESENT ? arena_alloc(arena, extent->size + 1, 1) : NULL;
    return bytes && store_read(copier->program->core->store, extent->offset, extent->size, bytes) ? bytes
                                                                                                  : NULL;
}

static void keep_words(struct copier *copier, const void *bytes, size_t size)
{
    if (bytes)
        text_append(&copier->words, bytes, size / sizeof(uint64_t) * sizeof(uint64_t));
}

static uint32_t device_number(const struct copier *copier, const struct device *device)
{
    return (uint32_t)(device - copier->program->core->devices.items);
}

void copy_devices(struct copier *copier, uint32_t skip_flags)
{
    const struct core *core = copier->program->core;
    const struct metadata_row *from = &core->metadata;
    struct cudbgcore_metadata metadata = {sizeof metadata,          core->generator,  from->driver_major,
                                          from->driver_minor,       from->cuda_major, from->cuda_minor,
                                          from->flags | skip_flags, from->time};
    copier_check(copier, cudbgcore_writer_add_metadata(copier->writer, &metadata));
    for (size_t i = 0; i < core->devices.count && !copier->error; i++) {
        const struct device *original = &core->devices.items[i];
        const struct device_row *row = &original->row;
        struct cudbgcore_device device = {sizeof device,
                                          original->name ? original->name : "",
                                          original->chip,
                                          row->sm_major,
                                          row->sm_minor,
                                          row->pci_bus,
                                          row->pci_device,
                                          row->sms,
                                          row->warps_per_sm,
                                          row->registers_per_lane,
                                          row->predicates_per_lane,
                                          row->uniform_registers,
                                          row->uniform_predicates,
                                          row->convergence_barriers};
        // Without it, the later ones would have wrong numbers.
        copier->error =
            fail_within(cudbgcore_writer_add_device(copier->writer, &device), "its device table is damaged");
    }
}

static void copy_module(struct copier *copier, const struct module *original)
{
    if (!claim(copier, original))
        return;
    const struct context_row *row = &original->context->row;
    struct cudbgcore_context context = {sizeof context,
                                        row->handle,
                                        row->shared_window,
                                        row->local_window,
                                        row->global_window,
                                        device_number(copier, original->context->device),
                                        row->host_thread == UINT32_MAX ? 0 : row->host_thread};
    if (claim(copier, original->context))
        copier_check(copier, cudbgcore_writer_add_context(copier->writer, &context));
    const struct binary *binary = program_binary(copier->program, original);
    struct span image = binary
                            ? (struct span){store_pin(copier->program->core->store,
                                                      original->relocated.offset, original->relocated.size),
                                            original->relocated.size}
                            : empty_cubin();
    struct cudbgcore_module module = {sizeof module, original->handle, row->handle, image.bytes, image.size};
    if (!copier_check(copier, cudbgcore_writer_add_module(copier->writer, &module)) || !binary)
        return;
    copier->summary->images++;
    copier->summary->image_bytes += image.size;
    copier->summary->debug = MAX(copier->summary->debug, image_debug_level(binary->image));
}

void copy_code_at(struct copier *copier, const struct place *place)
{
    if (place && place->binary)
        copy_module(copier, place->binary->module);
}

void copy_grid(struct copier *copier, const struct grid *original)
{
    if (!claim(copier, original))
        return;
    copy_module(copier, original->module);
    struct arena arena = {0};
    const struct grid_row *row = &original->row;
    struct cudbgcore_grid grid = {
        .size = sizeof grid,
        .id = row->id,
        .module = row->module,
        .function = row->function,
        .entry = row->entry,
        .parent = row->parent,
        .grid_dim = {XYZ(row->grid_dim)},
        .block_dim = {XYZ(row->block_dim)},
        .cluster_dim = {XYZ(row->cluster_dim)},
        .preferred_cluster_dim = {XYZ(row->preferred_cluster_dim)},
        .registers = row->registers,
        .host_thread = row->host_thread,
        .status = row->status,
        .blocking = row->blocking,
        .system_kernel = row->kernel_type == KERNEL_SYSTEM,
        .parameter_offset = row->parameter_offset,
        .parameters = bytes_of(copier, &arena, &original->parameters),
        .banks = (const struct cudbgcore_bank *)original->banks,
        .bank_count = original->bank_count,
    };
    grid.parameter_size = grid.parameters ? original->parameters.size : 0;
    keep_words(copier, grid.parameters, grid.parameter_size);
    if (copier_check(copier, cudbgcore_writer_add_grid(copier->writer, &grid)))
        copier->summary->parameter_bytes += grid.parameter_size;
    arena_free(&arena);
}

void copy_sm_exception(struct copier *copier, const struct sm *sm)
{
    if (!sm->row.exception || !claim(copier, sm))
        return;
    struct cudbgcore_sm_exception exception = {sizeof exception,
                                               device_number(copier, sm->device),
                                               sm->row.id,
                                               sm->row.exception,
                                               sm->row.error_pc_valid,
                                               sm->row.cluster_target_valid,
                                               sm->row.error_pc,
                                               {XYZ(sm->row.cluster_target)},
                                               sm->exception_text};
    copier_check(copier, cudbgcore_writer_add_sm_exception(copier->writer, &exception));
}

static void copy_block(struct copier *copier, const struct warp *warp, struct arena *arena)
{
    const struct block *original = warp->block;
    if (!claim(copier, original))
        return;
    copy_grid(copier, original->grid);
    const struct block_row *row = &original->row;
    struct cudbgcore_block block = {sizeof block,           device_number(copier, original->sm->device),
                                    original->sm->row.id,   row->grid,
                                    {XYZ(row->index)},      {XYZ(row->cluster_index)},
                                    {XYZ(row->cluster_dim)}};
    block.shared_size = warp->has_shared_size   ? warp->row.shared_size
                        : original->shared.size ? (uint32_t)original->shared.size
                                                : CUDBGCORE_UNKNOWN_SIZE;
    if (copier->with_memory && block.shared_size <= original->shared.size)
        block.shared = bytes_of(copier, arena, &original->shared);
    if (!copier_check(copier, cudbgcore_writer_add_block(copier->writer, &block)))
        return;
    copier->summary->blocks++;
    copier->summary->shared_bytes += block.shared ? block.shared_size : 0;
}

// NULL unless the core has all `count` of them.
static const uint32_t *words_of(struct copier *copier, struct arena *arena, const struct lane *lane,
                                enum bank_kind kind, uint32_t count)
{
    struct register_bank bank;
    lane_read_bank(copier->program->core, lane, kind, &bank);
    return count && bank.count >= count ? arena_copy(arena, bank.words, count, sizeof *bank.words) : NULL;
}

static uint32_t predicates_of(struct copier *copier, const struct lane *lane, enum bank_kind kind,
                              uint32_t *missing)
{
    struct register_bank bank;
    uint32_t bits = 0;
    lane_read_bank(copier->program->core, lane, kind, &bank);
    for (unsigned i = 0; i < bank.count; i++)
        bits |= (uint32_t)(bank.words[i] != 0) << i;
    *missing |= bank.count < TRUE_PREDICATE ? CUDBGCORE_NO_PREDICATES : 0;
    return bits;
}

static void copy_calls(struct copier *copier, struct arena *arena, const struct lane *original,
                       struct cudbgcore_lane *lane)
{
    uint64_t *pcs = ARENA_NEW(arena, uint64_t, lane_stack_room(original));
    struct cudbgcore_call *calls = ARENA_NEW(arena, struct cudbgcore_call, lane_stack_room(original));
    size_t count = pcs && calls ? lane_read_stack(copier->program->core, original, pcs) : 0;
    for (size_t i = 0; i < count; i++) {
        const struct place *place =
            program_place(copier->program, grid_vantage(original->warp->block->grid), pcs[i], i > 0);
        copy_code_at(copier, place);
        if (i > 0)
            calls[lane->call_depth++] =
                (struct cudbgcore_call){pcs[i], place->function ? pcs[i] - place->function->address : 0};
    }
    lane->calls = calls;
    lane->syscall_depth = MIN(original->row.syscall_depth, lane->call_depth);
}

// What lies below the stack pointer is left over from calls that have returned.
static struct extent live_stack(struct copier *copier, const struct lane *lane, uint64_t *address)
{
    struct register_bank bank;
    struct extent local = lane_local_memory(copier->program->core, lane, address);
    if (!copier->with_memory || !local.size)
        return (struct extent){0};
    lane_read_bank(copier->program->core, lane, BANK_REGISTERS, &bank);
    uint64_t dead = bank.count > STACK_POINTER ? bank.words[STACK_POINTER] - *address : 0;
    dead = dead <= local.size ? dead : 0;
    *address += dead;
    return (struct extent){local.offset + dead, local.size - dead, PRESENT};
}

static struct cudbgcore_lane describe_lane(struct copier *copier, struct arena *arena,
                                           const struct lane *original, uint32_t register_count)
{
    const struct lane_row *row = &original->row;
    struct cudbgcore_lane lane = {
        sizeof lane,          row->id,
        {XYZ(row->thread)},   row->pc,
        row->function_offset, row->exception,
        row->state,           words_of(copier, arena, original, BANK_REGISTERS, register_count)};
    lane.missing = lane.registers ? 0 : CUDBGCORE_NO_REGISTERS;
    lane.predicates = predicates_of(copier, original, BANK_PREDICATES, &lane.missing);
    copy_calls(copier, arena, original, &lane);
    uint64_t address;
    struct extent stack = live_stack(copier, original, &address);
    if (range_fits(address, stack.size, WINDOW_SIZE) && (lane.local = bytes_of(copier, arena, &stack))) {
        lane.local_address = (uint32_t)address;
        lane.local_size = (uint32_t)stack.size;
    }
    keep_words(copier, lane.registers, register_count * sizeof *lane.registers);
    keep_words(copier, lane.local, lane.local_size);
    return lane;
}

static uint32_t count_registers(struct copier *copier, const struct lane *lanes, unsigned count)
{
    struct register_bank bank;
    uint32_t most = 1;
    for (unsigned i = 0; i < count; i++) {
        lane_read_bank(copier->program->core, &lanes[i], BANK_REGISTERS, &bank);
        most = MAX(most, MIN(bank.count, lanes->warp->block->sm->device->row.registers_per_lane));
    }
    return most;
}

uint64_t warp_copy_size(struct copier *copier, const struct warp *warp)
{
    struct lane lanes[WARP_LANES];
    if (copier_has(copier, warp))
        return 0;
    unsigned count = warp_read_lanes(copier->program->core, warp, lanes);
    uint64_t words = count_registers(copier, lanes, count) + MAX_PREDICATES, address;
    uint64_t size = UINT64_C(8) * SECTION_COST + warp->uniform_registers.size;
    for (unsigned i = 0; i < count; i++)
        size += UINT64_C(4) * SECTION_COST + sizeof(struct lane_row) + words * sizeof(uint32_t) +
                lane_stack_room(&lanes[i]) * sizeof(struct call_row) +
                live_stack(copier, &lanes[i], &address).size;
    return size;
}

void copy_warp(struct copier *copier, const struct warp *original)
{
    struct lane read[WARP_LANES];
    struct cudbgcore_lane lanes[WARP_LANES];
    unsigned count = claim(copier, original) ? warp_read_lanes(copier->program->core, original, read) : 0;
    if (count == 0)
        return;
    struct arena arena = {0};
    const struct warp_row *row = &original->row;
    const struct device *device = original->block->sm->device;
    copy_block(copier, original, &arena);
    struct cudbgcore_warp warp = {
        .size = sizeof warp,
        .device = device_number(copier, device),
        .id = row->id,
        .grid = original->block->row.grid,
        .block = {XYZ(original->block->row.index)},
        .exited_lanes = row->exited_lanes,
        .collective_lanes = row->collective_lanes,
        .ready_lanes = row->ready_lanes,
        .broken = row->broken,
        .has_error_pc = row->error_pc_valid,
        .error_pc = row->error_pc,
        .register_count = count_registers(copier, read, count),
        .uniform_registers =
            words_of(copier, &arena, read, BANK_UNIFORM_REGISTERS, device->row.uniform_registers),
        .convergence_barriers =
            words_of(copier, &arena, read, BANK_CONVERGENCE_BARRIERS, device->row.convergence_barriers),
        .barrier_scope = original->has_barrier_scope ? row->barrier_scope : UINT32_MAX,
        .barrier_text = original->barrier_text,
        .lanes = lanes,
        .lane_count = count,
    };
    warp.uniform_predicates = predicates_of(copier, read, BANK_UNIFORM_PREDICATES, &warp.missing);
    keep_words(copier, warp.uniform_registers, device->row.uniform_registers * sizeof(uint32_t));
    uint64_t local_bytes = 0;
    for (unsigned i = 0; i < count; i++) {
        lanes[i] = describe_lane(copier, &arena, &read[i], warp.register_count);
        warp.active_lanes |= row->active_lanes & 1U << lanes[i].id;
        warp.syscall_lanes |= row->syscall_lanes & 1U << lanes[i].id;
        local_bytes += lanes[i].local_size;
        copy_code_at(copier, warp_error_place(copier->program, original, lanes[i].exception));
        if (lanes[i].exception)
            copy_sm_exception(copier, original->block->sm);
    }
    if (copier_check(copier,
                     arena.exhausted ? fail_memory() : cudbgcore_writer_add_warp(copier->writer, &warp))) {
        copier->summary->threads += count;
        copier->summary->local_bytes += local_bytes;
    }
    arena_free(&arena);
}
