// What a small core keeps, in order: the warps that the report shows, the rest of their blocks and clusters,
// other faulting blocks, and then memory.
#include "shrink/shrink.h"

#include "analysis/contents.h"
#include "analysis/report.h"
#include "core/notes.h"
#include "shrink/copy.h"
#include "shrink/windows.h"
#include "writer/notes.h"
#include "writer/writer.h"

enum { NOTE_MARGIN = 4096, TRACE_GRAIN = 32, COPY_SIZE = 256 << 10 };

struct shrinking {
    struct core *core;
    struct copier copier;
    struct report report;
    struct coverage coverage;
    region_list regions;
    struct pointers pointers;
    uint64_t budget, thread_budget;
    ARRAY(const struct warp *) key_warps;
};

static uint64_t spent(const struct shrinking *shrinking)
{
    return writer_size(shrinking->copier.writer) - shrinking->copier.summary->image_bytes + NOTE_MARGIN +
           shrinking->coverage.ranges.count * sizeof(struct coverage_range);
}

static void add_gap(struct shrinking *shrinking, const char *what, const char *why, uint64_t count)
{
    if (count)
        ARRAY_ADD(&shrinking->coverage.gaps, ((struct gap){what, why, count}));
}

// Whatever the report reads is kept first, so that the small core gives the same one.
static void trace_read(void *context, uint64_t address, uint64_t size)
{
    struct shrinking *shrinking = context;
    for (uint64_t at = 0; at < size; at += TRACE_GRAIN)
        pointers_add(&shrinking->pointers, &shrinking->regions, address + at);
}

static bool warp_fits(struct shrinking *shrinking, const struct warp *warp)
{
    uint64_t shared = shrinking->copier.with_memory && !copier_has(&shrinking->copier, warp->block)
                          ? warp->block->shared.size
                          : 0;
    return spent(shrinking) + shared + warp_copy_size(&shrinking->copier, warp) <= shrinking->thread_budget;
}

// The first is kept whatever it costs.
static bool keep_key_warp(struct shrinking *shrinking, const struct warp *warp)
{
    if (shrinking->key_warps.count && !warp_fits(shrinking, warp))
        return false;
    copy_warp(&shrinking->copier, warp);
    ARRAY_ADD(&shrinking->key_warps, warp);
    return true;
}

static void keep_key_warps(struct shrinking *shrinking)
{
    const struct report *report = &shrinking->report;
    uint64_t lost = 0;
    for (size_t i = 0; i < report->faults.list.count; i++) {
        const struct fault *fault = report->faults.list.items[i];
        if (fault->focus.warp && !keep_key_warp(shrinking, fault->focus.warp)) {
            lost++;
            continue;
        }
        copy_sm_exception(&shrinking->copier, fault->sm);
        copy_code_at(&shrinking->copier, fault->error);
    }
    add_gap(shrinking, "faults", "no room within --max-size", lost);
    if (report->faults.list.count)
        return;
    // Those that wait say more about a hang than those that run.
    for (int running = 0; running <= 1; running++)
        for (size_t i = 0; i < report->groups.count; i++)
            if ((report->groups.items[i]->activity == ACTIVITY_RUNNING) == running)
                lost += !keep_key_warp(shrinking, report->groups.items[i]->first.warp);
    add_gap(shrinking, "groups", "no room within --max-size", lost);
}

// All of it, or nothing.
static bool keep_cluster(struct shrinking *shrinking, const struct block *member)
{
    enum { MOST_BLOCKS = 64 };
    const struct warp *warps = shrinking->core->warps.items;
    const struct block *blocks[MOST_BLOCKS] = {member};
    uint32_t index[3], count = 1;
    for (uint32_t rank = 0; rank < MIN(volume_xyz(block_cluster_dim(member)), MOST_BLOCKS - 1); rank++)
        if (rank != block_cluster_rank(member) &&
            (blocks[count] = block_cluster_peer(shrinking->core, member, rank, index)))
            count++;
    uint64_t size = 0;
    for (uint32_t i = 0; i < count; i++) {
        size += shrinking->copier.with_memory && !copier_has(&shrinking->copier, blocks[i])
                    ? blocks[i]->shared.size
                    : 0;
        for (size_t j = 0; j < blocks[i]->warp_count; j++)
            size += warp_copy_size(&shrinking->copier, &warps[blocks[i]->first_warp + j]);
    }
    if (size && spent(shrinking) + size > shrinking->thread_budget)
        return false;
    for (uint32_t i = 0; i < count; i++)
        for (size_t j = 0; j < blocks[i]->warp_count; j++)
            copy_warp(&shrinking->copier, &warps[blocks[i]->first_warp + j]);
    return true;
}

static void keep_threads(struct shrinking *shrinking)
{
    const struct census *census = &shrinking->report.census;
    bool has_room = true;
    keep_key_warps(shrinking);
    for (size_t i = 0; i < shrinking->key_warps.count; i++)
        has_room &= keep_cluster(shrinking, shrinking->key_warps.items[i]->block);
    shrinking->coverage.flags |= has_room ? 0 : COVERS_SOME_WARPS;
    uint64_t left_out = 0;
    for (size_t i = 0; i < census->cohorts.count; i++) {
        const struct cohort *cohort = &census->cohorts.items[i];
        if (shrinking->report.faults.cohort_faulted[i] &&
            !copier_has(&shrinking->copier, cohort->first.warp) &&
            !(has_room = has_room && keep_cluster(shrinking, cohort->first.warp->block)))
            left_out += cohort_size(cohort);
    }
    add_gap(shrinking, "faulting_threads", "no room within --max-size", left_out);
    shrinking->coverage.flags |=
        shrinking->copier.summary->threads < census->threads ? COVERS_SOME_BLOCKS : 0;
}

// cuda-gdb reads no managed section, so all goes in as global memory.
static void copy_window(struct shrinking *shrinking, struct region window, void *buffer)
{
    struct copier *copier = &shrinking->copier;
    for (uint64_t done = 0; done < window.size; done += COPY_SIZE) {
        uint64_t size = MIN(window.size - done, (uint64_t)COPY_SIZE);
        if (global_read(shrinking->core, window.address + done, size, buffer) != KNOWN ||
            !copier_check(copier, done ? cudbgcore_writer_extend_memory(copier->writer, buffer, size)
                                       : cudbgcore_writer_add_memory(copier->writer, CUDBGCORE_GLOBAL_MEMORY,
                                                                     window.address, buffer, size)))
            return;
        copier->summary->global_bytes += size;
    }
}

static void keep_memory(struct shrinking *shrinking)
{
    pointers_scan(&shrinking->pointers, &shrinking->regions, text_span(&shrinking->copier.words));
    uint64_t used = spent(shrinking);
    region_list windows = windows_choose(&shrinking->regions, &shrinking->pointers,
                                         shrinking->budget - MIN(used, shrinking->budget));
    void *buffer = malloc(COPY_SIZE);
    for (size_t i = 0; i < windows.count && copier_check(&shrinking->copier, buffer ? NULL : fail_memory());
         i++)
        copy_window(shrinking, windows.items[i], buffer);
    free(buffer);
    free(windows.items);
}

// Where the memory was says what is wrong with an address, even without its bytes.
static void keep_layout(struct shrinking *shrinking)
{
    const range_list *layout = core_layout(shrinking->core);
    if (layout && layout->count * sizeof(struct coverage_range) <= shrinking->budget / 4)
        shrinking->coverage.ranges = *layout;
}

static void write_notes(struct shrinking *shrinking, const struct shrink_plan *plan)
{
    struct core *core = shrinking->core;
    struct copier *copier = &shrinking->copier;
    for (size_t i = 0; i < core->coverage.gaps.count; i++)
        ARRAY_ADD(&shrinking->coverage.gaps, core->coverage.gaps.items[i]);
    copier->summary->has_host_notes = !plan->no_notes && core_host_record(core);
    if (copier->summary->has_host_notes)
        copier_check(copier, writer_add_host_record(copier->writer, core_host_record(core)));
    if (core->damage->count)
        add_gap(shrinking, "damaged_parts", core->damage->messages[0], core->damage->count);
    shrinking->coverage.flags |= core->threads_lost ? COVERAGE_LOST_THREADS : 0;
    copier_check(copier, writer_add_coverage(copier->writer, &shrinking->coverage));
}

static failure *shrink(struct shrinking *shrinking, const struct shrink_plan *plan)
{
    struct core *core = shrinking->core;
    struct copier *copier = &shrinking->copier;
    for (size_t i = 0; !plan->no_memory && i < core->ranges.count; i++)
        ARRAY_ADD(&shrinking->regions,
                  ((struct region){core->ranges.items[i].address, core->ranges.items[i].size}));
    regions_tidy(&shrinking->regions);
    core->read_observer = (struct read_observer){trace_read, shrinking};
    failure *error = report_make(copier->program, &shrinking->report);
    core->read_observer = (struct read_observer){0};
    if (error)
        return error;
    copier->summary->original_threads =
        MAX(core->coverage.original_threads, shrinking->report.census.threads);
    shrinking->coverage = (struct coverage){ORIGIN_SHRUNK, core->coverage.flags | COVERS_SOME_MEMORY,
                                            copier->summary->original_threads};
    keep_layout(shrinking);
    shrinking->thread_budget = shrinking->regions.count ? plan->budget / 4 * 3 : plan->budget;
    copy_devices(copier, SKIP_PLAIN_IMAGES |
                             (plan->no_memory ? SKIP_GLOBAL | SKIP_SHARED | SKIP_LOCAL | SKIP_CONSTANT : 0));
    keep_threads(shrinking);
    keep_memory(shrinking);
    write_notes(shrinking, plan);
    return copier->error;
}

failure *shrink_core(struct program *program, const struct shrink_plan *plan, struct cudbgcore_writer *writer,
                     struct shrink_summary *summary)
{
    struct shrinking shrinking = {
        program->core, {program, writer, !plan->no_memory, summary}, .budget = plan->budget};
    failure *error =
        program->core->devices.count
            ? shrink(&shrinking, plan)
            : fail(CUDBGCORE_DAMAGED,
                   "its tables are lost, so there is nothing to shrink; extract saves its images");
    report_free(&shrinking.report);
    map_free(&shrinking.copier.copied, NULL);
    text_free(&shrinking.copier.words);
    pointers_free(&shrinking.pointers);
    free(shrinking.coverage.gaps.items);
    free(shrinking.regions.items);
    free(shrinking.key_warps.items);
    return error;
}
