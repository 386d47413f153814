#include "core/host_parameters.h"

#include "core/host_calls.h"

bool call_read_parameters(const struct host_record *record, const struct api_call_row *call, uint64_t offset,
                          uint64_t size, uint8_t *bytes)
{
    if (size && range_fits(offset, size, call->block_size) &&
        range_fits(call->block, call->block_size, record->parameters.count))
        return memcpy(bytes, record->parameters.items + call->block + offset, size);
    if (!range_fits(offset, size, LEADING_PARAMETER_BYTES))
        return false;
    for (uint64_t i = offset; i < offset + size; i++)
        if (!(call->parameter_mask >> i & 1))
            return false;
    return memcpy(bytes, call->parameters + offset, size);
}

struct shape {
    uint32_t grid_dim[3], block_dim[3];
};

static struct shape shape_of(const uint32_t grid_dim[3], const uint32_t block_dim[3])
{
    return (struct shape){{XYZ(grid_dim)}, {XYZ(block_dim)}};
}

// Moves the blocks that are kept to the start of their table. Several calls can share one.
struct compaction {
    uint64_t read, written;
    struct map moved; // from a block's place and size -> its new place
};

static bool move_block(struct host_record *record, struct compaction *compaction, struct api_call_row *call)
{
    uint64_t key[] = {call->block, call->block_size}, *place = map_get(&compaction->moved, key, sizeof key);
    if (!place && call->block_size && call->block >= compaction->read &&
        range_fits(call->block, call->block_size, record->parameters.count) &&
        (place = map_put_new(&compaction->moved, key, sizeof key, sizeof *place))) {
        *place = compaction->written;
        memmove(record->parameters.items + *place, record->parameters.items + call->block, call->block_size);
        compaction->read = call->block + call->block_size;
        compaction->written += call->block_size;
    }
    call->block = place ? *place : 0;
    return place != NULL;
}

// The leading ones tell a grid's launch from others, and the rest serve only a grid that lacks its own.
void host_drop_needless_parameters(const struct core *core, struct host_record *record)
{
    struct map shapes = {0}; // -> whether a grid of that shape lacks its parameters
    for (size_t i = 0; i < core->grids.count; i++) {
        const struct grid *grid = core->grids.items[i];
        struct shape shape = shape_of(grid->row.grid_dim, grid->row.block_dim);
        bool *lacks = map_get(&shapes, &shape, sizeof shape);
        if (lacks || (lacks = map_put_new(&shapes, &shape, sizeof shape, sizeof *lacks)))
            *lacks |= !grid->parameters.size;
    }
    struct compaction compaction = {0};
    for (size_t i = 0; i < record->calls.count; i++) {
        struct api_call_row *call = &record->calls.items[i];
        struct shape shape = shape_of(call->grid_dim, call->block_dim);
        const bool *lacks = call_has_finished(record, call) ? NULL : map_get(&shapes, &shape, sizeof shape);
        if (!lacks) {
            call->parameter_mask = 0;
            memset(call->parameters, 0, sizeof call->parameters);
        }
        if (!lacks || !*lacks || !move_block(record, &compaction, call))
            call->block = call->block_size = 0;
    }
    record->parameters.count = compaction.written;
    map_free(&compaction.moved, NULL);
    map_free(&shapes, NULL);
}
