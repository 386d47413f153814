#include "core/memory.h"

#include "core/notes.h"
#include "core/sections.h"

const char *space_name(enum space space)
{
    static const char *const names[] = {"generic", "global", "shared", "local", "constant", "parameter"};
    return names[space];
}

static bool in_window(uint64_t base, uint64_t address)
{
    return base && address - base < WINDOW_SIZE;
}

struct address resolve_generic(const struct lane *lane, struct address address)
{
    const struct context *context = lane ? lane->warp->block->grid->context : NULL;
    if (address.space != SPACE_GENERIC)
        return address;
    if (!context)
        return (struct address){SPACE_GLOBAL, address.offset};
    if (in_window(context->row.shared_window, address.offset))
        return (struct address){SPACE_SHARED, address.offset - context->row.shared_window};
    if (in_window(context->row.local_window, address.offset))
        return (struct address){SPACE_LOCAL, address.offset - context->row.local_window};
    // Compiled code adds the block's cluster rank, times the window's size, to a shared address.
    uint64_t ranks = MIN(volume_xyz(block_cluster_dim(lane->warp->block)), 256);
    if (context->row.shared_window && (address.offset - context->row.shared_window) / WINDOW_SIZE < ranks)
        return (struct address){SPACE_SHARED, address.offset - context->row.shared_window};
    return (struct address){SPACE_GLOBAL, address.offset};
}

bool to_generic(const struct lane *lane, struct address address, uint64_t *generic)
{
    const struct context *context = lane ? lane->warp->block->grid->context : NULL;
    uint64_t base = 0;
    if (context && address.space == SPACE_SHARED)
        base = context->row.shared_window;
    if (context && address.space == SPACE_LOCAL)
        base = context->row.local_window;
    *generic = base + address.offset;
    return base || address.space == SPACE_GLOBAL || address.space == SPACE_GENERIC;
}

const struct memory_range *range_holding(const range_list *ranges, uint64_t address)
{
    // Ranges may overlap: managed memory can be repeated as global memory, for cuda-gdb's sake.
    for (size_t i = ARRAY_RANK(ranges, address, address); i-- > 0 && ranges->items[i].reach > address;)
        if (address - ranges->items[i].address < ranges->items[i].size)
            return &ranges->items[i];
    return NULL;
}

const struct bank_row *grid_bank(const struct grid *grid, uint64_t id)
{
    for (size_t i = 0; i < grid->bank_count; i++)
        if (grid->banks[i].id == id)
            return &grid->banks[i];
    return NULL;
}

const uint32_t *block_cluster_dim(const struct block *block)
{
    return volume_xyz(block->row.cluster_dim) ? block->row.cluster_dim : block->grid->row.cluster_dim;
}

uint32_t block_cluster_rank(const struct block *block)
{
    const uint32_t *dim = block_cluster_dim(block), *index = block->row.index;
    if (volume_xyz(dim) == 0)
        return 0;
    return (uint32_t)linear_xyz((uint32_t[]){index[0] % dim[0], index[1] % dim[1], index[2] % dim[2]}, dim);
}

const struct block *block_cluster_peer(const struct core *core, const struct block *block, uint32_t rank,
                                       uint32_t index[3])
{
    const uint32_t *dim = block_cluster_dim(block);
    for (int axis = 0; axis < 3; axis++) {
        uint32_t length = MAX(dim[axis], 1);
        index[axis] = block->row.index[axis] / length * length + rank % length;
        rank /= length;
    }
    for (size_t i = 0; rank == 0 && i < core->blocks.count; i++) {
        const struct block *peer = &core->blocks.items[i];
        if (peer->grid == block->grid && compare_xyz(peer->row.index, index) == 0)
            return peer;
    }
    return NULL;
}

static enum availability read_extent(struct core *core, const struct extent *extent, uint64_t offset,
                                     uint64_t size, void *buffer)
{
    if (extent->presence != PRESENT || !range_fits(offset, size, extent->size))
        return missing_because(extent);
    return store_read(core->store, extent->offset + offset, size, buffer) ? KNOWN : UNREADABLE;
}

// Pinned and managed memory is the process's too.
static enum availability read_from_host(struct core *core, uint64_t address, uint64_t size, void *buffer)
{
    const struct host_record *record = core->host_memory.read ? core_recording(core) : NULL;
    const struct allocation_row *row =
        record ? allocation_holding(record, DEVICE_SIDE, address, false) : NULL;
    bool found = row && row->host_address && range_fits(address - row->address, size, row->size) &&
                 core->host_memory.read(core->host_memory.source,
                                        row->host_address + (address - row->address), size, buffer);
    return found ? KNOWN : NOT_DUMPED;
}

enum availability global_read(struct core *core, uint64_t address, uint64_t size, void *bytes)
{
    uint8_t *buffer = bytes;
    if (core->read_observer.observe)
        core->read_observer.observe(core->read_observer.context, address, size);
    while (size) {
        const struct memory_range *range = range_holding(&core->ranges, address);
        if (!range)
            return read_from_host(core, address, size, buffer);
        uint64_t part = MIN(size, range->size - (address - range->address));
        enum availability state = read_extent(core, &range->bytes, address - range->address, part, buffer);
        if (state != KNOWN)
            return state;
        address += part;
        buffer += part;
        size -= part;
    }
    return KNOWN;
}

uint64_t global_gap(const struct core *core, uint64_t address)
{
    enum { HOST_GRAIN = 256 }; // of allocations
    const struct memory_range *holder = range_holding(&core->ranges, address);
    size_t next = ARRAY_RANK(&core->ranges, address, address);
    uint64_t gap = next < core->ranges.count ? core->ranges.items[next].address - address : UINT64_MAX;
    if (holder)
        return holder->bytes.presence == PRESENT ? 1 : MIN(gap, holder->size - (address - holder->address));
    return core->host_memory.read ? MIN(gap, HOST_GRAIN - address % HOST_GRAIN) : gap;
}

static enum availability read_constant(struct core *core, const struct grid *grid, uint64_t id,
                                       uint64_t offset, uint64_t size, void *buffer)
{
    enum availability state = NOT_DUMPED;
    if (id == 0 && offset >= grid->row.parameter_offset)
        state = read_extent(core, &grid->parameters, offset - grid->row.parameter_offset, size, buffer);
    const struct bank_row *bank = grid_bank(grid, id);
    if (state != KNOWN && bank && range_fits(offset, size, bank->size))
        state = global_read(core, bank->address + offset, size, buffer);
    return state;
}

static enum availability read_shared(struct core *core, const struct block *block, uint64_t offset,
                                     uint64_t size, void *buffer)
{
    uint32_t index[3];
    uint64_t rank = offset >> CLUSTER_RANK_SHIFT;
    // Rank 0 cannot be told from a plain offset, which is what debug information holds.
    if (rank && rank != block_cluster_rank(block))
        block = rank <= UINT8_MAX ? block_cluster_peer(core, block, (uint32_t)rank, index) : NULL;
    return block ? read_extent(core, &block->shared, offset % WINDOW_SIZE, size, buffer) : NOT_DUMPED;
}

enum availability memory_read(struct core *core, const struct lane *lane, struct address address,
                              uint64_t size, void *buffer)
{
    address = resolve_generic(lane, address);
    if (!lane)
        return address.space == SPACE_GLOBAL ? global_read(core, address.offset, size, buffer) : NOT_DUMPED;
    const struct block *block = lane->warp->block;
    switch (address.space) {
    case SPACE_SHARED:
        return read_shared(core, block, address.offset, size, buffer);
    case SPACE_LOCAL: {
        uint64_t start;
        struct extent local = lane_local_memory(core, lane, &start);
        prefetch_next_lane(core, lane->warp, local.offset + address.offset - start);
        return read_extent(core, &local, address.offset - start, size, buffer);
    }
    case SPACE_CONSTANT:
        return read_constant(core, block->grid, address.offset >> 32, (uint32_t)address.offset, size, buffer);
    case SPACE_PARAMETER:
        return read_constant(core, block->grid, 0, address.offset, size, buffer);
    default:
        return global_read(core, address.offset, size, buffer);
    }
}
