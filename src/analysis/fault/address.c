#include "analysis/fault/address.h"

#include "analysis/contents.h"
#include "core/notes.h"
#include "eval/frames.h"

enum { NEAR_NULL = 1 << 20 };

bool flaws_explain(unsigned flaws, uint32_t code)
{
    switch (code) {
    case EXCEPTION_MISALIGNED:
    case EXCEPTION_LANE_MISALIGNED:
        return flaws & FLAW_MISALIGNED;
    case EXCEPTION_ADDRESS_SPACE:
        return flaws & FLAW_WRONG_WINDOW;
    default:
        return flaws & ~(unsigned)FLAW_MISALIGNED;
    }
}

static bool shared_end(const struct warp *warp, uint64_t *end)
{
    *end = warp->has_shared_size ? warp->row.shared_size : warp->block->shared.size;
    return warp->has_shared_size || *end;
}

// Without local memory, the kernel's own frame still tells where the stack begins.
static bool stack_end(struct program *program, const struct lane *lane, uint64_t *end)
{
    struct extent local = lane_local_memory(program->core, lane, end);
    *end += local.size;
    if (local.size)
        return true;
    struct frames frames = frames_of_lane(program, &program->arena, lane);
    const struct place *outermost = frames.count ? frames.items[frames.count - 1].place : NULL;
    if (!outermost || !outermost->function || !outermost->function->is_kernel)
        return false;
    struct word cfa = machine_cfa(frames_unwind(program, lane, frames, frames.count - 1), outermost);
    *end = cfa.value;
    return cfa.state == KNOWN;
}

static bool bank_end(const struct grid *grid, unsigned id, uint64_t *end)
{
    const struct bank_row *bank = grid_bank(grid, id);
    *end = bank ? bank->size : 0;
    return bank != NULL;
}

static void split_rank(const struct core *core, const struct block *block, struct judged_address *judged)
{
    uint64_t rank = judged->resolved.offset >> CLUSTER_RANK_SHIFT;
    if (rank >= volume_xyz(block_cluster_dim(block)))
        return;
    uint32_t index[3];
    judged->resolved.offset %= WINDOW_SIZE;
    judged->rank = (uint32_t)rank;
    judged->is_remote = rank != block_cluster_rank(block);
    if (judged->is_remote && core_has_whole_clusters(core) &&
        !block_cluster_peer(core, block, judged->rank, index))
        judged->flaws |= FLAW_PEER_GONE;
}

static bool is_in_variable(struct program *program, const struct grid *grid, uint64_t address)
{
    const struct binary *binary = grid_kernel(program, grid)->binary;
    return binary && image_object_at(binary->image, address);
}

static unsigned global_flaws(struct program *program, const struct grid *grid, uint64_t address,
                             unsigned size)
{
    struct core *core = program->core;
    if (address + NEAR_NULL < UINT64_C(2) * NEAR_NULL)
        return FLAW_NULL;
    const struct host_record *record = core_recording(core);
    const struct allocation_row *row =
        record ? allocation_holding(record, DEVICE_SIDE, address, false) : NULL;
    if (row && range_fits(address - row->address, size, row->size))
        return 0;
    const range_list *layout = core_layout(core);
    if (layout)
        return range_holding(layout, address) && range_holding(layout, address + size - 1) ? 0
                                                                                           : FLAW_UNMAPPED;
    return record && !record->process.items->allocations_lost && !is_in_variable(program, grid, address)
               ? FLAW_UNALLOCATED
               : 0;
}

struct judged_address address_judge(struct program *program, const struct lane *lane,
                                    const struct memory_operand *operand, uint64_t address)
{
    const struct block *block = lane->warp->block;
    struct judged_address judged = {.value = address};
    judged.resolved = resolve_generic(
        lane, (struct address){operand->space == SPACE_GLOBAL ? SPACE_GENERIC : operand->space, address});
    enum space space = judged.resolved.space;
    if (address % access_alignment(operand))
        judged.flaws |= FLAW_MISALIGNED;
    if ((operand->space == SPACE_GLOBAL && space != SPACE_GLOBAL) ||
        (operand->kind == ACCESS_ATOMIC && space == SPACE_LOCAL)) {
        judged.flaws |= FLAW_WRONG_WINDOW;
        return judged;
    }
    bool has_end = false;
    const struct context *context = block->grid->context;
    judged.is_unplaced = operand->space == SPACE_GENERIC && !(context && context->row.shared_window);
    if (space == SPACE_GLOBAL) {
        // Neither a core nor the recorder lists the ranges of multicast objects.
        judged.flaws |= global_flaws(program, block->grid, address, operand->size) &
                        (judged.is_unplaced || operand->role == ROLE_MULTIMEM ? FLAW_NULL : ~0U);
    } else if (space == SPACE_SHARED) {
        // Only a generic access can reach another block, so a plain offset is not taken for rank 0.
        if (operand->space == SPACE_GENERIC || address >= WINDOW_SIZE)
            split_rank(program->core, block, &judged);
        if (operand->space == SPACE_SHARED)
            judged.value = judged.resolved.offset;
        has_end = shared_end(lane->warp, &judged.end);
    } else {
        has_end = space == SPACE_LOCAL ? stack_end(program, lane, &judged.end)
                                       : bank_end(block->grid, operand->bank, &judged.end);
    }
    if (has_end && !range_fits(judged.resolved.offset, operand->size, judged.end))
        judged.flaws |= FLAW_PAST_END;
    return judged;
}
