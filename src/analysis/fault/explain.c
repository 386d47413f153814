// The details of one fault.
#include "analysis/fault/faults.h"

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
    fault->signature = fault_signature(program, fault);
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
    if (!fault->focus.warp)
        return;
    fault->frames = frames_of_lane(program, &program->arena, &fault->focus);
    frames_read_variables(program, &fault->focus, fault->frames, 0, fault->frames.count);
    fault->arguments = kernel_arguments(program, fault->focus.warp->block->grid);
    if (fault->access)
        fault->findings = findings_of(program, fault->access, fault->arguments, fault->code);
}
