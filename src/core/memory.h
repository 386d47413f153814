// The address spaces, as one lane sees them. Without a lane, only global memory can be read.
#ifndef CORE_MEMORY_H
#define CORE_MEMORY_H

#include "core/lane.h"

enum space {
    SPACE_GENERIC,
    SPACE_GLOBAL, // managed memory too
    SPACE_SHARED,
    SPACE_LOCAL,
    SPACE_CONSTANT,  // the bank's number times 2^32, plus an offset
    SPACE_PARAMETER, // an offset in constant bank 0
};

struct address {
    enum space space;
    uint64_t offset;
};

const char *space_name(enum space space);
// Turns a generic address into a shared, local or global one. Others come back as they are.
struct address resolve_generic(const struct lane *lane, struct address address);
// The generic address of the same byte, where there is one.
bool to_generic(const struct lane *lane, struct address address, uint64_t *generic);
enum availability memory_read(struct core *core, const struct lane *lane, struct address address,
                              uint64_t size, void *buffer);

enum availability global_read(struct core *core, uint64_t address, uint64_t size, void *bytes);
// Where a byte cannot be read: how many from there on surely cannot either.
uint64_t global_gap(const struct core *core, uint64_t address);
// The one that holds a global address, or NULL.
const struct memory_range *range_holding(const range_list *ranges, uint64_t address);
// NULL when the grid has no such bank.
const struct bank_row *grid_bank(const struct grid *grid, uint64_t id);
// From sm_90, bits 24 and up of a shared address are the owning block's rank in its cluster.
enum { CLUSTER_RANK_SHIFT = 24 };
uint32_t block_cluster_rank(const struct block *block);
// Zeros when the block is in no cluster.
const uint32_t *block_cluster_dim(const struct block *block);
// The live block with that rank in this block's cluster, or NULL. `index` gets its block index either way.
const struct block *block_cluster_peer(const struct core *core, const struct block *block, uint32_t rank,
                                       uint32_t index[3]);

#endif
