#include "analysis/hang/absence.h"

#include "core/memory.h"

// A block has at most 32 warps, so only a damaged core has more kinds of block than this.
enum { MOST_PATTERNS = 256 };

static bool count_exited(struct absence *absence, const struct block *block, uint64_t live_warps,
                         uint64_t live_threads)
{
    uint64_t threads = volume_xyz(block->grid->row.block_dim), warps = howmany(threads, WARP_LANES);
    if (warps == 0 || warps > SM_WARPS)
        return true;
    absence->exited_threads += threads - MIN(threads, live_threads);
    uint64_t exited = UINT64_MAX >> (64 - warps) & ~live_warps;
    size_t i = 0;
    while (i < absence->exited.count && absence->exited.items[i].warps != exited)
        i++;
    if (exited == 0 || i == MOST_PATTERNS)
        return true;
    if (i == absence->exited.count && !ARRAY_PUSH(&absence->exited))
        return false;
    struct exited_warps *pattern = &absence->exited.items[i];
    pattern->warps = exited;
    pattern->blocks++;
    if (!pattern->first || compare_blocks(block, pattern->first) < 0)
        pattern->first = block;
    return true;
}

// Counts each block as lacking a peer until its cluster is whole.
static bool count_cluster(struct map *clusters, struct absence *absence, const struct block *block)
{
    const uint32_t *dim = block_cluster_dim(block), *index = block->row.index;
    if (volume_xyz(dim) <= 1)
        return true;
    uint64_t key[] = {(uintptr_t)block->grid, index[0] / dim[0], index[1] / dim[1], index[2] / dim[2]};
    uint64_t *live = map_get(clusters, key, sizeof key);
    if (!live && !(live = map_put_new(clusters, key, sizeof key, sizeof *live)))
        return false;
    absence->blocks_without_peer++;
    if (++*live == volume_xyz(dim))
        absence->blocks_without_peer -= *live;
    return true;
}

static struct absence *absence_of(absences *list, const struct grid *grid)
{
    for (size_t i = list->count; i-- > 0;)
        if (list->items[i].grid == grid)
            return &list->items[i];
    struct absence *absence = ARRAY_PUSH(list);
    if (absence)
        absence->grid = grid;
    return absence;
}

static int compare_patterns(const void *left, const void *right)
{
    const struct exited_warps *a = left, *b = right;
    return a->blocks != b->blocks ? COMPARE(b->blocks, a->blocks) : COMPARE(a->warps, b->warps);
}

failure *absences_find(const struct core *core, const struct census *census, absences *list)
{
    const struct cohort *cohorts = census->cohorts.items;
    struct map clusters = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < census->cohorts.count;) {
        const struct block *block = cohorts[i].first.warp->block;
        uint64_t live_warps = 0, live_threads = 0;
        for (; i < census->cohorts.count && cohorts[i].first.warp->block == block; i++) {
            live_warps |= UINT64_C(1) << linear_xyz(cohorts[i].first.thread, block->grid->row.block_dim) /
                                             WARP_LANES % 64;
            live_threads += cohort_size(&cohorts[i]);
        }
        struct absence *absence = absence_of(list, block->grid);
        // What could not be read has not exited.
        ok = absence &&
             (!core_has_whole_clusters(core) || (count_exited(absence, block, live_warps, live_threads) &&
                                                 count_cluster(&clusters, absence, block)));
    }
    map_free(&clusters, NULL);
    for (size_t i = 0; i < list->count; i++)
        ARRAY_SORT(&list->items[i].exited, compare_patterns);
    return ok ? NULL : fail_memory();
}

void absences_free(absences *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].exited.items);
    free(list->items);
}
