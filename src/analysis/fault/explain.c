// The details of one fault.
#include "analysis/fault/fault.h"
#include "analysis/signature.h"
#include "core/exception.h"

static bool block_is_live(const struct core *core, const struct grid *grid, const uint32_t index[3])
{
    for (size_t i = 0; i < core->blocks.count; i++)
        if (core->blocks.items[i].grid == grid && compare_xyz(core->blocks.items[i].row.index, index) == 0)
            return true;
    return false;
}

// From the best source down: what the SM recorded, the address, and which blocks of the cluster are gone.
static void find_peers(const struct core *core, struct fault *fault)
{
    const struct block *block = fault->focus.warp ? fault->focus.warp->block : NULL;
    const struct access *access = fault->access;
    if (fault->sm->row.cluster_target_valid) {
        memcpy(fault->peers[fault->peer_count++], fault->sm->row.cluster_target, sizeof fault->peers[0]);
        fault->peer_is_live = block && block_is_live(core, block->grid, fault->peers[0]);
    } else if (access && access->lanes[access->focus].address.is_remote) {
        fault->peer_is_live = block_cluster_peer(core, block, access->lanes[access->focus].address.rank,
                                                 fault->peers[fault->peer_count++]) != NULL;
    } else if (block && fault->code != EXCEPTION_CLUSTER_OUT_OF_RANGE) {
        for (uint32_t rank = 0; rank < MIN(volume_xyz(block_cluster_dim(block)), MOST_PEERS); rank++)
            fault->peer_count += !block_cluster_peer(core, block, rank, fault->peers[fault->peer_count]);
    }
    if (!fault->peer_is_live && !core_has_whole_clusters(core))
        fault->peer_count = 0;
}

// With no thread left, the kernel is known only if its own section holds the error PC.
static const struct names *kernel_around(struct program *program, const struct place *error)
{
    const struct symbol *first =
        error && error->function ? image_function_at(error->binary->image, error->function->section->address)
                                 : NULL;
    return first && first->is_kernel ? program_names(program, first->name) : NULL;
}

void fault_identify(struct program *program, struct fault *fault)
{
    const struct lane *lane = fault->focus.warp ? &fault->focus : NULL;
    if (fault->error) {
        struct code code = place_code(fault->error);
        fault->is_decoded = instruction_at(&code, fault->error->pc, &fault->instruction);
    }
    if (fault->site && fault->kind == VERDICT_ASSERT)
        fault->assertion = assertion_recover(program, lane, fault->site);
    fault->kernel = lane ? place_names(grid_kernel(program, lane->warp->block->grid))
                         : kernel_around(program, fault->error);
    fault->label = label_of(&program->arena, fault->kernel);
    find_stack_overflow(program, fault);
    find_lane_mask(program, fault);
    fault->signature = fault_signature(program, fault);
}

static struct reach reach_of(const struct fault *fault)
{
    const struct access *access = fault->access;
    const struct memory_operand *operand = access ? &access->operand : fault->instruction.accesses;
    if (fault->kind != VERDICT_FAULT || (access && access->has_rival) ||
        !(access || (exception_info(fault->code)->about_address && fault->instruction.access_count == 1)))
        return (struct reach){0};
    const struct judged_address *address = access ? &access->lanes[access->focus].address : NULL;
    bool resolves = access && operand->space == SPACE_GENERIC && access->confidence != CONFIDENCE_STALE &&
                    !address->is_unplaced;
    bool has_size = fault->transfer.size || (operand->role != ROLE_BULK && operand->role != ROLE_TILE);
    return (struct reach){true, operand->kind, operand->role, has_size ? operand->size : 0,
                          resolves ? address->resolved.space : operand->space};
}

static struct lane_spread spread_of(const struct access *access)
{
    const struct lane_access *focus = &access->lanes[access->focus];
    struct lane_spread spread = {.focus_leads = access->has_pattern && access->focus == 0 && !focus->is_odd &&
                                                (focus->lane.row.id == 0 || access->stride == 0)};
    for (unsigned i = 0; i < access->lane_count; i++) {
        const struct lane_access *one = &access->lanes[i];
        uint32_t bit = UINT32_C(1) << one->lane.row.id;
        if (access->has_pattern && !one->is_odd)
            spread.regular |= bit;
        else if (one != focus)
            spread.irregular |= bit;
        spread.flawed |= one->address.flaws ? bit : 0;
    }
    unsigned flawed = (unsigned)__builtin_popcount(spread.flawed);
    if (flawed == 1 || flawed == access->lane_count)
        spread.flawed = 0;
    return spread;
}

static bool lacks_faulting_threads(const struct coverage *coverage)
{
    for (size_t i = 0; i < coverage->gaps.count; i++)
        if (same_text(coverage->gaps.items[i].what, "faulting_threads"))
            return true;
    return false;
}

static void explain_thread(struct program *program, struct fault *fault)
{
    fault->has_more_threads = lacks_faulting_threads(&program->core->coverage);
    fault->frames = frames_of_lane(program, &program->arena, &fault->focus);
    frames_read_variables(program, &fault->focus, fault->frames, 0, fault->frames.count);
    fault->arguments = kernel_arguments(program, fault->focus.warp->block->grid);
    if (fault->access && fault->access->confidence != CONFIDENCE_STALE)
        fault->spread = spread_of(fault->access);
    fault->inferred = arguments_infer(program, fault->focus.warp->block->grid, fault->arguments);
    transfer_check_map(program, &fault->transfer, fault->code, &fault->findings);
    find_surroundings(program, fault);
}

void fault_explain(struct program *program, struct fault *fault)
{
    if (fault->error)
        fault->location = frames_at_place(program, fault->error);
    if (fault->site)
        fault->site_frames = frames_at_place(program, fault->site);
    if (fault->code == EXCEPTION_CLUSTER_OUT_OF_RANGE || fault->code == EXCEPTION_CLUSTER_BLOCK_GONE ||
        fault->code == EXCEPTION_BLOCK_GONE)
        find_peers(program->core, fault);
    if (fault->focus.warp)
        explain_thread(program, fault);
    fault->reach = reach_of(fault);
    find_whereabouts(program, fault);
}
