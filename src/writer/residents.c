// Writes what is on the SMs: exceptions, blocks, warps and lanes.
#include "writer/writer.h"

#include "base/limits.h"

struct block_key {
    uint64_t grid;
    uint32_t device, index[3];
};

struct written_block {
    uint32_t sm, shared_size;
    struct parent_row self;
    struct open_table *warps;
};

static failure *check_sm(const struct cudbgcore_writer *writer, uint32_t device, uint32_t sm)
{
    if (device >= writer->devices.count)
        return REFUSE("device %" PRIu32 " was not added", device);
    if (sm >= writer->devices.items[device].row.sms)
        return REFUSE("device %" PRIu32 " has no SM %" PRIu32, device, sm);
    return NULL;
}

static bool inside(const uint32_t index[3], const uint32_t dim[3])
{
    return index[0] < dim[0] && index[1] < dim[1] && index[2] < dim[2];
}

failure *cudbgcore_writer_add_sm_exception(struct cudbgcore_writer *writer,
                                           const struct cudbgcore_sm_exception *exception)
{
    HEAP_SCOPE(&writer->ran_out);
    failure *error = writer_accept(writer, exception, sizeof *exception);
    if (error || (error = check_sm(writer, exception->device, exception->sm)))
        return error;
    struct sm_row row;
    char *stored = writer->devices.items[exception->device].sm_table->rows.bytes + exception->sm * sizeof row;
    memcpy(&row, stored, sizeof row);
    if (row.exception || !exception->exception)
        return REFUSE("SM %" PRIu32 ": the exception is 0, or the SM already has one", exception->sm);
    row = (struct sm_row){
        .id = exception->sm,
        .exception = exception->exception,
        .error_pc_valid = exception->has_error_pc,
        .error_pc = exception->error_pc,
        .cluster_target_valid = exception->has_cluster_target,
        .cluster_target = {XYZ(exception->cluster_target)},
        .exception_text = writer_string(writer, exception->text),
    };
    memcpy(stored, &row, sizeof row);
    return writer_status(writer);
}

failure *cudbgcore_writer_add_block(struct cudbgcore_writer *writer, const struct cudbgcore_block *block)
{
    HEAP_SCOPE(&writer->ran_out);
    failure *error = writer_accept(writer, block, sizeof *block);
    if (error || (error = check_sm(writer, block->device, block->sm)))
        return error;
    const struct grid_row *grid = writer_find_grid(writer, block->device, block->grid);
    struct block_key key = {block->grid, block->device, {XYZ(block->index)}};
    if (!grid)
        return REFUSE("block " XYZ_FORMAT ": grid %" PRIu64 " was not added to its device", XYZ(block->index),
                      block->grid);
    if (!inside(block->index, grid->grid_dim) || map_get(&writer->blocks, &key, sizeof key))
        return REFUSE("block " XYZ_FORMAT " is outside its grid, or was already added", XYZ(block->index));
    if (block->shared && block->shared_size == CUDBGCORE_UNKNOWN_SIZE)
        return REFUSE("block " XYZ_FORMAT ": its shared memory has bytes but no size", XYZ(block->index));
    struct written_block *added = map_put_new(&writer->blocks, &key, sizeof key, sizeof *added);
    if (!added)
        return fail_memory();
    struct written_sm *sm = &writer->devices.items[block->device].sms[block->sm];
    struct block_row row = {.grid = block->grid,
                            .index = {XYZ(block->index)},
                            .cluster_index = {XYZ(block->cluster_index)},
                            .cluster_dim = {XYZ(block->cluster_dim)}};
    added->sm = block->sm;
    added->shared_size = block->shared_size;
    added->self = table_add_row(sm->blocks, &row, &sm->self, "cta");
    if (block->shared)
        writer_section(writer, SECTION_SHARED, &added->self, &(Elf64_Shdr){.sh_size = block->shared_size},
                       block->shared);
    added->warps = writer_table(writer, SECTION_WARPS, &added->self);
    return added->warps ? writer_status(writer) : fail_memory();
}

// The array's stride is the caller's idea of the struct, which may be longer than ours.
static const struct cudbgcore_lane *lane_at(const struct cudbgcore_warp *warp, size_t number)
{
    return (const struct cudbgcore_lane *)((const char *)warp->lanes + number * warp->lanes->size);
}

static const char *lane_problem(const struct cudbgcore_lane *lane, const struct grid_row *grid, uint32_t seen)
{
    if (lane->id >= WARP_LANES || seen >> lane->id & 1)
        return "its id is over 31, or is repeated";
    if (!inside(lane->thread, grid->block_dim))
        return "its thread is outside the block";
    if (!lane->registers && !(lane->missing & CUDBGCORE_NO_REGISTERS))
        return "it has no registers";
    if (lane->call_depth > LIMIT_CALL_DEPTH || lane->syscall_depth > lane->call_depth ||
        (lane->call_depth && !lane->calls))
        return "its call depths do not fit its call stack";
    if (lane->local ? !range_fits(lane->local_address, lane->local_size, WINDOW_SIZE) : lane->local_size != 0)
        return "its local memory has no bytes, or ends above 16 MiB";
    return NULL;
}

static failure *check_lanes(const struct cudbgcore_writer *writer, const struct cudbgcore_warp *warp,
                            uint32_t *valid)
{
    if (!warp->lanes || warp->lane_count == 0 || warp->lane_count > WARP_LANES)
        return REFUSE("warp %" PRIu32 ": it needs 1 to 32 lanes", warp->id);
    const struct grid_row *grid = writer_find_grid(writer, warp->device, warp->grid);
    for (size_t i = 0; i < warp->lane_count; i++) {
        const struct cudbgcore_lane *lane = lane_at(warp, i);
        failure *error = writer_accept(writer, lane, sizeof *lane);
        if (error)
            return error;
        const char *problem = lane_problem(lane, grid, *valid);
        for (size_t earlier = 0; !problem && earlier < i; earlier++)
            if (compare_xyz(lane_at(warp, earlier)->thread, lane->thread) == 0)
                problem = "another lane has the same thread";
        if (problem)
            return REFUSE("warp %" PRIu32 " lane %" PRIu32 ": %s", warp->id, lane->id, problem);
        *valid |= 1U << lane->id;
    }
    if ((warp->active_lanes | warp->syscall_lanes) & ~*valid)
        return REFUSE("warp %" PRIu32 ": a mask names a lane that was not given", warp->id);
    return NULL;
}

static void write_words(struct cudbgcore_writer *writer, enum section_kind kind,
                        const struct parent_row *parent, const uint32_t *words, uint32_t count)
{
    if (words && count)
        writer_section(writer, kind, parent, &(Elf64_Shdr){.sh_size = count * sizeof *words}, words);
}

static void write_predicates(struct cudbgcore_writer *writer, enum section_kind kind,
                             const struct parent_row *parent, uint32_t bits, uint32_t count)
{
    uint32_t words[32];
    for (uint32_t i = 0; i < COUNT_OF(words); i++)
        words[i] = bits >> i & 1;
    write_words(writer, kind, parent, words, count);
}

static failure *write_lane(struct cudbgcore_writer *writer, const struct parent_row *self,
                           const struct cudbgcore_warp *warp, const struct cudbgcore_lane *lane)
{
    struct call_row *calls = heap_alloc(lane->call_depth + 1, sizeof *calls);
    if (!calls)
        return fail_memory();
    for (uint32_t level = 0; level < lane->call_depth; level++)
        calls[level] = (struct call_row){lane->calls[level].function_offset,
                                         lane->calls[level].return_address, level, 0};
    if (lane->local)
        writer_section(writer, SECTION_LOCAL, self,
                       &(Elf64_Shdr){.sh_addr = lane->local_address, .sh_size = lane->local_size},
                       lane->local);
    if (!(lane->missing & CUDBGCORE_NO_REGISTERS))
        write_words(writer, SECTION_REGISTERS, self, lane->registers, warp->register_count);
    if (!(lane->missing & CUDBGCORE_NO_PREDICATES))
        write_predicates(writer, SECTION_PREDICATES, self, lane->predicates,
                         writer->devices.items[warp->device].row.predicates_per_lane);
    writer_section(writer, SECTION_CALL_STACK, self,
                   &(Elf64_Shdr){.sh_size = lane->call_depth * sizeof *calls}, calls);
    free(calls);
    return writer_status(writer);
}

static failure *write_lanes(struct cudbgcore_writer *writer, const struct parent_row *parent,
                            const struct cudbgcore_warp *warp)
{
    struct lane_row rows[WARP_LANES];
    for (size_t i = 0; i < warp->lane_count; i++) {
        const struct cudbgcore_lane *lane = lane_at(warp, i);
        rows[i] = (struct lane_row){.pc = lane->pc,
                                    .function_offset = lane->function_offset,
                                    .id = lane->id,
                                    .thread = {XYZ(lane->thread)},
                                    .exception = lane->exception,
                                    .call_depth = lane->call_depth,
                                    .syscall_depth = lane->syscall_depth,
                                    .state = lane->state};
    }
    uint32_t table = writer_section(writer, SECTION_LANES, parent,
                                    &(Elf64_Shdr){.sh_size = warp->lane_count * sizeof rows[0]}, rows);
    failure *error = NULL;
    for (uint32_t i = 0; !error && i < warp->lane_count; i++) {
        struct parent_row self = child_row(parent, table, i, "ln");
        error = write_lane(writer, &self, warp, lane_at(warp, i));
    }
    return error;
}

failure *cudbgcore_writer_add_warp(struct cudbgcore_writer *writer, const struct cudbgcore_warp *warp)
{
    HEAP_SCOPE(&writer->ran_out);
    failure *error = writer_accept(writer, warp, sizeof *warp);
    if (error)
        return error;
    struct block_key key = {warp->grid, warp->device, {XYZ(warp->block)}};
    struct written_block *block = map_get(&writer->blocks, &key, sizeof key);
    if (!block)
        return REFUSE("warp %" PRIu32 ": block " XYZ_FORMAT " was not added to its grid", warp->id,
                      XYZ(warp->block));
    const struct written_device *device = &writer->devices.items[warp->device];
    struct written_sm *sm = &device->sms[block->sm];
    if (warp->id >= device->row.warps_per_sm || sm->used_warps >> warp->id & 1)
        return REFUSE("warp %" PRIu32 ": SM %" PRIu32 " has no such slot, or it is taken", warp->id,
                      block->sm);
    if (warp->register_count == 0 || warp->register_count > device->row.registers_per_lane)
        return REFUSE("warp %" PRIu32 ": it needs 1 to %" PRIu32 " registers", warp->id,
                      device->row.registers_per_lane);
    uint32_t valid = 0;
    error = check_lanes(writer, warp, &valid);
    if (error)
        return error;

    sm->used_warps |= UINT64_C(1) << warp->id;
    struct warp_row row = {
        .error_pc = warp->error_pc,
        .id = warp->id,
        .valid_lanes = valid,
        .active_lanes = warp->active_lanes,
        .broken = warp->broken,
        .error_pc_valid = warp->has_error_pc,
        .registers = warp->register_count,
        .shared_size = block->shared_size,
        .syscall_lanes = warp->syscall_lanes,
        .ready_lanes = warp->ready_lanes ? warp->ready_lanes : warp->active_lanes,
        .exited_lanes = warp->exited_lanes,
        .collective_lanes = warp->collective_lanes,
        .barrier_scope = warp->barrier_scope,
        .barrier_text = writer_string(writer, warp->barrier_text),
    };
    struct parent_row self = table_add_row(block->warps, &row, &block->self, "wp");
    if (!(warp->missing & CUDBGCORE_NO_REGISTERS))
        write_words(writer, SECTION_UNIFORM_REGISTERS, &self, warp->uniform_registers,
                    device->row.uniform_registers);
    if (warp->uniform_registers && !(warp->missing & CUDBGCORE_NO_PREDICATES))

        write_predicates(writer, SECTION_UNIFORM_PREDICATES, &self, warp->uniform_predicates,
                         device->row.uniform_predicates);
    write_words(writer, SECTION_CONVERGENCE_BARRIERS, &self, warp->convergence_barriers,
                device->row.convergence_barriers);
    return write_lanes(writer, &self, warp);
}
