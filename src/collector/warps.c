// One warp, with its block and its lanes.
#include "collector/collection.h"
#include "core/lane.h"
#include "cubin/storage.h"
#include "writer/writer.h"

enum { USUAL_DEPTH = 64, MOST_TELLING_BYTES = 16 << 20 }; // the second is what is scanned for pointers

struct warp_work {
    struct collection *collection;
    const struct sighting *seen;
    struct known_grid *grid;
    bool wants_memory;
    struct arena arena;
    uint64_t size, room;
    struct cudbgcore_warp warp;
    struct cudbgcore_lane lanes[WARP_LANES];
    uint32_t registers[WARP_LANES][MAX_REGISTERS];
    // The header calls this count a size in bytes, so a driver might take it either way.
    uint32_t uniform_registers[sizeof(uint32_t) * MAX_REGISTERS];
    CUDBGCbuWarpState convergence;
};

uint64_t warp_cost(const struct sighting *warp, uint32_t registers)
{
    uint64_t lane =
        sizeof(struct lane_row) + sizeof(uint32_t) * (registers + 32) + UINT64_C(3) * SECTION_COST;
    return (unsigned)__builtin_popcount(warp->state.validLanes) * lane + UINT64_C(8) * SECTION_COST +
           sizeof(uint32_t) * 2 * MAX_REGISTERS;
}

static uint32_t bits_of(const uint32_t *words, uint32_t count)
{
    uint32_t bits = 0;
    for (uint32_t i = 0; i < count; i++)
        bits |= (uint32_t)(words[i] != 0) << i;
    return bits;
}

static void offer_pointers(struct warp_work *work, const void *bytes, size_t size)
{
    struct text *words = &work->collection->telling_words;
    if (work->seen->is_telling && words->length < MOST_TELLING_BYTES)
        text_append(words, bytes, size / sizeof(uint64_t) * sizeof(uint64_t));
}

static bool collect_block(struct warp_work *work, uint32_t shared_size)
{
    struct collection *collection = work->collection;
    const struct sighting *seen = work->seen;
    const CUDBGWarpState *state = &seen->state;
    uint64_t key[] = {seen->device, state->gridId, state->blockIdx.x, state->blockIdx.y, state->blockIdx.z};
    bool is_new;
    struct {
        bool is_written, has_memory;
    } *known = remember(&collection->blocks, key, sizeof key, sizeof *known, &is_new);
    if (known && is_new) {
        struct cudbgcore_block block = {sizeof block,
                                        seen->device,
                                        seen->sm,
                                        state->gridId,
                                        DIM3(state->blockIdx),
                                        DIM3(state->clusterIdx),
                                        DIM3(state->clusterDim),
                                        shared_size};
        enum memory_policy policy = collection->plan->memory;
        known->has_memory = policy == MEMORY_ALL || (policy == MEMORY_REFERENCED && seen->is_telling);
        if (known->has_memory && shared_size && shared_size <= WINDOW_SIZE &&
            may_add(collection, "shared_memory", shared_size + work->size)) {
            void *bytes = arena_alloc(&work->arena, shared_size, 1);
            if (bytes && NEED(collection, "shared_memory", readSharedMemory, AT(seen), 0, bytes, shared_size))
                block.shared = bytes;
        }
        known->is_written =
            written(collection, "warps", cudbgcore_writer_add_block(collection->writer, &block));
    }
    work->wants_memory =
        known && (known->has_memory || (seen->is_telling && collection->plan->memory != MEMORY_NONE));
    return known && known->is_written;
}

// From the start of the function. `level` is -1 for the lane's own PC.
static uint64_t function_offset(struct warp_work *work, uint32_t lane, int level, uint64_t pc)
{
    struct collection *collection = work->collection;
    uint64_t key[] = {(uintptr_t)work->grid, level < 0, pc};
    bool is_new;
    uint64_t *offset = remember(&collection->offsets, key, sizeof key, sizeof *offset, &is_new);
    if (offset && is_new &&
        !(level < 0 ? NEED(collection, "function_offsets", readPC, AT(work->seen), lane, offset)
                    : NEED(collection, "function_offsets", readReturnAddress, AT(work->seen), lane,
                           (uint32_t)level, offset)))
        *offset = 0;
    return offset ? *offset : 0;
}

static void read_calls(struct warp_work *work, struct cudbgcore_lane *lane)
{
    struct collection *collection = work->collection;
    uint64_t usual[USUAL_DEPTH], *addresses = usual;
    uint32_t depth, room = USUAL_DEPTH, in_driver;
    if (!NEED(collection, "call_stacks", readAllVirtualReturnAddresses, AT(work->seen), lane->id, addresses,
              room, &depth, &in_driver))
        return;
    if (depth > room) {
        room = MIN(depth, LIMIT_CALL_DEPTH);
        addresses = ARENA_NEW(&work->arena, uint64_t, room);
        if (!addresses || !NEED(collection, "call_stacks", readAllVirtualReturnAddresses, AT(work->seen),
                                lane->id, addresses, room, &depth, &in_driver))
            return;
    }
    depth = MIN(depth, room);
    struct cudbgcore_call *calls = depth ? ARENA_NEW(&work->arena, struct cudbgcore_call, depth) : NULL;
    if (!calls)
        return;
    for (uint32_t level = 0; level < depth; level++)
        calls[level] = (struct cudbgcore_call){addresses[level],
                                               function_offset(work, lane->id, (int)level, addresses[level])};
    lane->calls = calls;
    lane->call_depth = depth;
    lane->syscall_depth = MIN(in_driver, depth);
    work->size += depth * sizeof(struct call_row);
}

// No call gives the extent of local memory: it is taken to run from the stack pointer up to the first word
// that cannot be read.
static uint32_t find_local_top(struct warp_work *work, uint32_t lane, uint32_t bottom)
{
    struct collection *collection = work->collection;
    uint32_t word, top = bottom;
    if (!TRY(collection, readLocalMemory, AT(work->seen), lane, bottom, &word, sizeof word)) {
        // That is how a thread without a stack frame answers.
        if (collection->result != CUDBG_ERROR_INVALID_MEMORY_ACCESS &&
            collection->result != CUDBG_ERROR_INVALID_ADDRESS)
            note_failed_call(collection, "local_memory");
        return bottom;
    }
    for (uint32_t step = WINDOW_SIZE / 2; step >= sizeof word; step /= 2)
        if (step <= WINDOW_SIZE - top && TRY(collection, readLocalMemory, AT(work->seen), lane,
                                             top + step - sizeof word, &word, sizeof word))
            top += step;
    return work->grid->local_top = top;
}

static void read_local_memory(struct warp_work *work, struct cudbgcore_lane *lane)
{
    struct collection *collection = work->collection;
    if (!lane->registers || work->warp.register_count <= STACK_POINTER ||
        lane->registers[STACK_POINTER] >= WINDOW_SIZE) {
        note_gap(collection, "local_memory", "the stack pointer is unknown, or outside local memory");
        return;
    }
    uint32_t bottom = lane->registers[STACK_POINTER];
    uint32_t top = work->grid->local_top ? work->grid->local_top : find_local_top(work, lane->id, bottom);
    if (top <= bottom)
        return;
    if (work->size + (top - bottom) + SECTION_COST > work->room) {
        note_gap(collection, "local_memory", "no room within --max-size");
        return;
    }
    void *bytes = arena_alloc(&work->arena, top - bottom, 1);
    if (!bytes || !NEED(collection, "local_memory", readLocalMemory, AT(work->seen), lane->id, bottom, bytes,
                        top - bottom))
        return;
    lane->local = bytes;
    lane->local_address = bottom;
    lane->local_size = top - bottom;
    work->size += lane->local_size + SECTION_COST;
}

static void read_lane(struct warp_work *work, uint32_t id, bool has_states)
{
    struct collection *collection = work->collection;
    const CUDBGLaneState *state = &work->seen->state.lane[id];
    uint32_t predicates[32], count = collection->devices.items[work->seen->device].predicates_per_lane;
    struct cudbgcore_lane *lane = &work->lanes[work->warp.lane_count++];
    *lane = (struct cudbgcore_lane){sizeof *lane,
                                    id,
                                    DIM3(state->threadIdx),
                                    state->virtualPC,
                                    function_offset(work, id, -1, state->virtualPC),
                                    state->exception,
                                    has_states ? work->convergence.threadState[id]
                                               : CUDBG_CBU_THREAD_STATE_INVALID};
    if (TRY_EXPANDED(collection, READ_REGISTERS, AT(work->seen), id, 0, work->warp.register_count,
                     work->registers[id]) ||
        note_failed_call(collection, "registers"))
        lane->registers = work->registers[id];
    else
        lane->missing |= CUDBGCORE_NO_REGISTERS;
    if (NEED(collection, "predicates", readPredicates, AT(work->seen), id, count, predicates))
        lane->predicates = bits_of(predicates, count);
    else
        lane->missing |= CUDBGCORE_NO_PREDICATES;
    read_calls(work, lane);
    if (work->wants_memory)
        read_local_memory(work, lane);
}

static void read_uniform_state(struct warp_work *work)
{
    struct collection *collection = work->collection;
    const struct cudbgcore_device *device = &collection->devices.items[work->seen->device];
    uint32_t predicates[32];
    work->warp.uniform_registers = work->uniform_registers;
    if (device->uniform_registers &&
        NEED(collection, "uniform_registers", readUniformRegisterRange, AT(work->seen), 0,
             device->uniform_registers, work->uniform_registers))
        offer_pointers(work, work->uniform_registers, device->uniform_registers * sizeof(uint32_t));
    else
        work->warp.missing |= CUDBGCORE_NO_REGISTERS;
    if (device->uniform_predicates && NEED(collection, "uniform_predicates", readUniformPredicates,
                                           AT(work->seen), device->uniform_predicates, predicates))
        work->warp.uniform_predicates = bits_of(predicates, device->uniform_predicates);
    else
        work->warp.missing |= CUDBGCORE_NO_PREDICATES;
}

// For a driver that does not say how many a warp has.
static uint32_t find_register_count(struct warp_work *work)
{
    uint32_t most = work->collection->devices.items[work->seen->device].registers_per_lane,
             count = work->grid->most_registers;
    uint32_t lane = (uint32_t)__builtin_ctz(work->seen->state.validLanes);
    for (uint32_t step = count ? 0 : MAX_REGISTERS; step; step /= 2)
        if (count + step <= most && TRY_EXPANDED(work->collection, READ_REGISTERS, AT(work->seen), lane, 0,
                                                 count + step, work->registers[lane]))
            count += step;
    return work->grid->most_registers = MAX(count, 1);
}

static bool read_and_write(struct warp_work *work)
{
    struct collection *collection = work->collection;
    const struct sighting *seen = work->seen;
    const CUDBGWarpState *state = &seen->state;
    CUDBGWarpResources resources;
    if (!NEED(collection, "shared_sizes", readWarpResources, AT(seen), &resources) ||
        resources.numRegisters == 0)
        resources = (CUDBGWarpResources){CUDBGCORE_UNKNOWN_SIZE, find_register_count(work)};
    work->warp = (struct cudbgcore_warp){
        .size = sizeof work->warp,
        .device = seen->device,
        .id = seen->id,
        .grid = state->gridId,
        .block = DIM3(state->blockIdx),
        .active_lanes = state->activeLanes & state->validLanes,
        .syscall_lanes = state->inSyscallLanes & state->validLanes,
        .broken = seen->is_broken,
        .has_error_pc = state->errorPCValid,
        .error_pc = state->errorPC,
        .register_count =
            MIN(resources.numRegisters, collection->devices.items[seen->device].registers_per_lane),
        .barrier_scope = UINT32_MAX,
        .lanes = work->lanes,
    };
    work->size = warp_cost(seen, work->warp.register_count);
    if (!may_add(collection, "warps", work->size) || !collect_block(work, resources.sharedMemSize))
        return false;
    work->room = room_left(collection);
    bool has_states = NEED(collection, "convergence_barriers", getCbuWarpState, seen->device, seen->sm,
                           UINT64_C(1) << seen->id, &work->convergence, 1);
    if (has_states) {
        work->warp.ready_lanes = work->convergence.activeMask;
        work->warp.exited_lanes = work->convergence.exitedMask;
        work->warp.collective_lanes = work->convergence.collectiveMask;
        work->warp.convergence_barriers = work->convergence.barrierMasks;
    }
    read_uniform_state(work);
    for (uint32_t left = state->validLanes; left; left &= left - 1)
        read_lane(work, (uint32_t)__builtin_ctz(left), has_states);
    for (const struct cudbgcore_lane *lane = work->lanes; lane < work->lanes + work->warp.lane_count;
         lane++) {
        if (lane->registers)
            offer_pointers(work, lane->registers, work->warp.register_count * sizeof(uint32_t));
        if (lane->local)
            offer_pointers(work, lane->local, lane->local_size);
    }
    return (work->size <= work->room || note_gap(collection, "warps", "no room within --max-size")) &&
           written(collection, "warps", cudbgcore_writer_add_warp(collection->writer, &work->warp));
}

void collect_warp(struct collection *collection, struct sighting *warp)
{
    if (!may_add(collection, "warps", warp_cost(warp, 0)))
        return;
    struct warp_work work = {collection, warp, collect_grid(collection, warp)};
    warp->is_written =
        work.grid ? read_and_write(&work) : note_gap(collection, "warps", "their grid could not be read");
    arena_free(&work.arena);
}
