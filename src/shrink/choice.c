// In order: the warps that the verdict rests on, one of each other group of a hang, the rest of their blocks
// and clusters, and other faulting blocks.
#include "shrink/choice.h"

#include "writer/writer.h"

enum { MOST_IN_CLUSTER = 64 };

typedef ARRAY(const struct warp *) warp_list;

bool is_kept(const struct choice *choice, const void *part)
{
    return map_get(&choice->kept, (const void *)&part, sizeof part) != NULL;
}

// False when it is NULL, or was kept already.
static bool keep(struct choice *choice, const void *part)
{
    if (!part || is_kept(choice, part))
        return false;
    map_put(&choice->kept, (const void *)&part, sizeof part, choice);
    return true;
}

static void keep_module(struct choice *choice, const struct module *module)
{
    if (keep(choice, module))
        keep(choice, module->context);
}

static void keep_code(struct choice *choice, const struct place *place)
{
    if (!place || !place->function)
        return;
    keep_module(choice, place->binary->module);
    keep(choice, place->function->section);
}

static void keep_grid(struct choice *choice, const struct grid *grid)
{
    if (!keep(choice, grid))
        return;
    keep(choice, grid->context);
    keep_module(choice, grid->module);
    keep_code(choice, grid_kernel(choice->program, grid));
}

// What lies below the stack pointer is left over from calls that have returned.
struct extent kept_stack(const struct choice *choice, const struct lane *lane, uint64_t *address)
{
    struct core *core = choice->program->core;
    struct extent local = lane_local_memory(core, lane, address);
    uint32_t pointer;
    if (!choice->with_memory || !local.size)
        return (struct extent){0};
    if (lane_read_word(core, lane, BANK_REGISTERS, STACK_POINTER, &pointer) != KNOWN ||
        pointer - *address > local.size)
        return local;
    uint64_t dead = pointer - *address;
    *address = pointer;
    return (struct extent){local.offset + dead, local.size - dead, PRESENT};
}

// These three give at most what keeping it would add.
static uint64_t grid_cost(const struct choice *choice, const struct grid *grid)
{
    return is_kept(choice, grid) ? 0
                                 : UINT64_C(6) * SECTION_COST + sizeof grid->row + grid->parameters.size +
                                       grid->bank_count * sizeof *grid->banks;
}

static uint64_t block_cost(const struct choice *choice, const struct block *block)
{
    return is_kept(choice, block) ? 0
                                  : UINT64_C(3) * SECTION_COST + sizeof block->row +
                                        (choice->with_memory ? block->shared.size : 0);
}

static uint64_t warp_cost(const struct choice *choice, const struct warp *warp)
{
    struct core *core = choice->program->core;
    struct lane lanes[WARP_LANES];
    struct register_bank bank;
    if (is_kept(choice, warp))
        return 0;
    uint64_t size = UINT64_C(6) * SECTION_COST + warp->uniform_registers.size, address;
    for (unsigned i = 0, count = warp_read_lanes(core, warp, lanes); i < count; i++) {
        lane_read_bank(core, &lanes[i], BANK_REGISTERS, &bank);
        size += UINT64_C(4) * SECTION_COST + sizeof(struct lane_row) +
                (bank.count + MAX_PREDICATES) * sizeof(uint32_t) +
                lane_stack_room(&lanes[i]) * sizeof(struct call_row) +
                kept_stack(choice, &lanes[i], &address).size;
    }
    return size;
}

static uint64_t lone_warp_cost(const struct choice *choice, const struct warp *warp)
{
    return grid_cost(choice, warp->block->grid) + block_cost(choice, warp->block) + warp_cost(choice, warp);
}

static void keep_frames(struct choice *choice, const struct lane *lane)
{
    struct program *program = choice->program;
    uint64_t *pcs = heap_alloc(lane_stack_room(lane), sizeof *pcs);
    for (size_t i = 0, depth = pcs ? lane_read_stack(program->core, lane, pcs) : 0; i < depth; i++)
        keep_code(choice, program_place(program, grid_vantage(lane->warp->block->grid), pcs[i], i > 0));
    free(pcs);
}

static void keep_warp(struct choice *choice, const struct warp *warp)
{
    struct program *program = choice->program;
    struct lane lanes[WARP_LANES];
    uint64_t cost = lone_warp_cost(choice, warp);
    unsigned count = warp_read_lanes(program->core, warp, lanes);
    if (count == 0 || !keep(choice, warp))
        return;
    choice->size += cost;
    keep(choice, warp->block);
    keep_grid(choice, warp->block->grid);
    for (const struct lane *lane = lanes; lane < lanes + count; lane++) {
        keep_frames(choice, lane);
        keep_code(choice, warp_error_place(program, warp, lane->row.exception));
        if (lane->row.exception || warp->row.error_pc_valid)
            keep(choice, warp->block->sm);
    }
}

// All of it, or nothing.
static bool keep_cluster(struct choice *choice, const struct block *member, uint64_t budget)
{
    const struct core *core = choice->program->core;
    const struct block *blocks[MOST_IN_CLUSTER] = {member};
    uint32_t index[3], count = 1;
    for (uint32_t rank = 0; rank < MIN(volume_xyz(block_cluster_dim(member)), MOST_IN_CLUSTER - 1); rank++)
        if (rank != block_cluster_rank(member) &&
            (blocks[count] = block_cluster_peer(core, member, rank, index)))
            count++;
    uint64_t size = grid_cost(choice, member->grid);
    for (uint32_t i = 0; i < count; i++) {
        size += block_cost(choice, blocks[i]);
        for (size_t j = 0; j < blocks[i]->warp_count; j++)
            size += warp_cost(choice, &core->warps.items[blocks[i]->first_warp + j]);
    }
    if (size && choice->size + size > budget)
        return false;
    for (uint32_t i = 0; i < count; i++)
        for (size_t j = 0; j < blocks[i]->warp_count; j++)
            keep_warp(choice, &core->warps.items[blocks[i]->first_warp + j]);
    return true;
}

static void keep_key_warp(struct choice *choice, const struct warp *warp, warp_list *keys)
{
    if (!warp || is_kept(choice, warp))
        return;
    keep_warp(choice, warp);
    ARRAY_ADD(keys, warp);
}

static void keep_faults(struct choice *choice, const struct faults *faults, warp_list *keys)
{
    for (size_t i = 0; i < faults->list.count; i++) {
        const struct fault *fault = faults->list.items[i];
        keep_key_warp(choice, fault->focus.warp, keys);
        keep_key_warp(choice, fault->first.warp, keys);
        keep(choice, fault->sm);
        keep_code(choice, fault->error);
        keep_code(choice, fault->site);
    }
}

// A hang's signature is made of the groups that wait, or else of the kernels that run.
static void keep_hang(struct choice *choice, const groups *list, warp_list *keys)
{
    for (size_t i = 0; i < list->count; i++)
        if (group_waits(list->items[i]))
            keep_key_warp(choice, list->items[i]->first.warp, keys);
    bool none_waits = keys->count == 0;
    for (size_t i = 0; none_waits && i < list->count; i++)
        if (!is_kept(choice, list->items[i]->grid))
            keep_key_warp(choice, list->items[i]->first.warp, keys);
}

static void keep_other_groups(struct choice *choice, const groups *list, uint64_t budget, warp_list *keys)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct warp *warp = list->items[i]->first.warp;
        if (is_kept(choice, warp) || choice->size + lone_warp_cost(choice, warp) <= budget)
            keep_key_warp(choice, warp, keys);
    }
}

static void count_left_out(struct choice *choice, const struct diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->census.cohorts.count; i++) {
        const struct cohort *cohort = &diagnosis->census.cohorts.items[i];
        if (diagnosis->faults.cohort_faulted[i] && !is_kept(choice, cohort->first.warp))
            choice->faulting_threads_left_out += cohort_size(cohort);
    }
    for (size_t i = 0; !diagnosis->faults.list.count && i < diagnosis->groups.count; i++)
        choice->groups_left_out += !is_kept(choice, diagnosis->groups.items[i]->first.warp);
}

void choose_threads(struct choice *choice, const struct diagnosis *diagnosis, uint64_t budget)
{
    const struct core *core = choice->program->core;
    warp_list keys = {0};
    choice->size =
        core->devices.count * (UINT64_C(8) * SECTION_COST) + core->sms.count * sizeof(struct sm_row);
    keep_faults(choice, &diagnosis->faults, &keys);
    if (!diagnosis->faults.list.count)
        keep_hang(choice, &diagnosis->groups, &keys);
    choice->verdict_size = choice->size;
    if (!diagnosis->faults.list.count)
        keep_other_groups(choice, &diagnosis->groups, budget, &keys);
    for (size_t i = 0; i < keys.count; i++)
        choice->splits_clusters |= !keep_cluster(choice, keys.items[i]->block, budget);
    bool has_room = !choice->splits_clusters;
    for (size_t i = 0; has_room && i < diagnosis->census.cohorts.count; i++) {
        const struct warp *warp = diagnosis->census.cohorts.items[i].first.warp;
        if (diagnosis->faults.cohort_faulted[i] && !is_kept(choice, warp))
            has_room = keep_cluster(choice, warp->block, budget);
    }
    count_left_out(choice, diagnosis);
    free(keys.items);
}
