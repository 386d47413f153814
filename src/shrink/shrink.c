// The steps of shrinking, and the memory and notes that go with the chosen threads.
#include "shrink/shrink.h"

#include "analysis/contents.h"
#include "base/phrase.h"
#include "core/notes.h"
#include "shrink/copy.h"
#include "shrink/verify.h"
#include "shrink/windows.h"
#include "writer/notes.h"
#include "writer/writer.h"

enum { MARGIN = 4096, COPY_SIZE = 256 << 10 };

struct shrinking {
    struct core *core;
    const struct shrink_plan *plan;
    struct cudbgcore_writer *writer;
    struct shrink_summary *summary;
    struct diagnosis diagnosis;
    struct choice choice;
    struct coverage coverage;
    region_list regions; // the original's memory
    region_list windows; // what is kept of it
    struct text words;
};

static void add_region(region_list *list, uint64_t address, uint64_t size)
{
    ARRAY_ADD(list, ((struct region){address, size}));
}

static void trace_read(void *context, uint64_t address, uint64_t size)
{
    struct shrinking *shrinking = context;
    for (const struct region *region; size && (region = region_holding(&shrinking->regions, address));) {
        uint64_t part = MIN(size, region->size - (address - region->address));
        add_region(&shrinking->windows, address, part);
        address += part;
        size -= part;
    }
}

// The very bytes that the report reads are kept, so that the small core gives the same one.
static failure *choose(struct shrinking *shrinking)
{
    struct core *core = shrinking->core;
    struct choice *choice = &shrinking->choice;
    for (size_t i = 0; choice->with_memory && i < core->ranges.count; i++)
        add_region(&shrinking->regions, core->ranges.items[i].address, core->ranges.items[i].size);
    regions_tidy(&shrinking->regions);
    uint64_t budget = shrinking->plan->budget - MARGIN;
    core->read_observer = (struct read_observer){trace_read, shrinking};
    failure *error = diagnose(choice->program, &shrinking->diagnosis);
    if (!error)
        choose_threads(choice, &shrinking->diagnosis,
                       shrinking->plan->more_memory && shrinking->regions.count ? budget / 4 * 3 : budget);
    for (size_t i = 0; i < core->grids.count; i++)
        if (is_kept(choice, core->grids.items[i]))
            kernel_arguments(choice->program, core->grids.items[i]);
    core->read_observer = (struct read_observer){0};
    if (choice->verdict_size > shrinking->plan->budget)
        damage_note(&choice->program->notices,
                    "the warps that the verdict rests on take up to %s, and were kept beyond the budget",
                    size_phrase(choice->verdict_size).text);
    return error;
}

static void add_pointed_windows(struct shrinking *shrinking)
{
    struct pointers pointers = {0};
    uint64_t used = writer_size(shrinking->writer) - shrinking->summary->image_bytes + MARGIN;
    windows_join(&shrinking->regions, &shrinking->windows);
    for (size_t i = 0; i < shrinking->windows.count; i++) {
        used += REGION_OVERHEAD + shrinking->windows.items[i].size;
        pointers_add(&pointers, &shrinking->regions, shrinking->windows.items[i].address);
    }
    pointers_scan(&pointers, &shrinking->regions, text_span(&shrinking->words));
    uint64_t budget = shrinking->plan->budget;
    region_list more = windows_choose(&shrinking->regions, &pointers, budget - MIN(used, budget));
    for (size_t i = 0; i < more.count; i++)
        add_region(&shrinking->windows, more.items[i].address, more.items[i].size);
    free(more.items);
    pointers_free(&pointers);
}

// cuda-gdb reads no managed section, so all goes in as global memory.
static failure *copy_window(struct shrinking *shrinking, struct region window, void *buffer)
{
    failure *error = NULL;
    for (uint64_t done = 0; !error && done < window.size; done += COPY_SIZE) {
        uint64_t size = MIN(window.size - done, (uint64_t)COPY_SIZE);
        if (global_read(shrinking->core, window.address + done, size, buffer) != KNOWN)
            break;
        error = done ? cudbgcore_writer_extend_memory(shrinking->writer, buffer, size)
                     : cudbgcore_writer_add_memory(shrinking->writer, CUDBGCORE_GLOBAL_MEMORY, window.address,
                                                   buffer, size);
        shrinking->summary->global_bytes += size;
    }
    return error;
}

static failure *copy_memory(struct shrinking *shrinking)
{
    if (shrinking->plan->more_memory)
        add_pointed_windows(shrinking);
    windows_join(&shrinking->regions, &shrinking->windows);
    void *buffer = heap_bytes(COPY_SIZE);
    failure *error = buffer ? NULL : fail_memory();
    for (size_t i = 0; !error && i < shrinking->windows.count; i++)
        error = copy_window(shrinking, shrinking->windows.items[i], buffer);
    free(buffer);
    return error;
}

static void add_gap(struct shrinking *shrinking, const char *what, const char *why, uint64_t count)
{
    if (count == 0)
        return;
    struct gap *gap = NULL;
    for (size_t i = 0; !gap && i < MIN(shrinking->coverage.gaps.count, (size_t)LIMIT_WARNINGS); i++)
        if (same_text(shrinking->coverage.gaps.items[i].what, what) &&
            same_text(shrinking->coverage.gaps.items[i].why, why))
            gap = &shrinking->coverage.gaps.items[i];
    if (gap || (gap = ARRAY_PUSH(&shrinking->coverage.gaps)))
        *gap = (struct gap){what, why, gap->count + count};
}

static void list_gaps(struct shrinking *shrinking)
{
    static const char no_room[] = "no room within --max-size";
    const struct core *core = shrinking->core;
    const struct choice *choice = &shrinking->choice;
    uint64_t grids = 0;
    for (size_t i = 0; i < core->grids.count; i++)
        grids += !is_kept(choice, core->grids.items[i]);
    add_gap(shrinking, "faulting_threads", no_room, choice->faulting_threads_left_out);
    add_gap(shrinking, "groups", no_room, choice->groups_left_out);
    add_gap(shrinking, GAP_GRIDS, "none of their threads was kept", grids);
    // The damage that the original inherited is in its log too.
    for (size_t i = 0; i < core->coverage.gaps.count; i++) {
        const struct gap *gap = &core->coverage.gaps.items[i];
        if (!same_text(gap->what, GAP_DAMAGE))
            add_gap(shrinking, gap->what, gap->why, gap->count);
    }
    for (size_t i = 0; i < core->damage->count; i++) {
        const char *message = core->damage->messages[i];
        add_gap(shrinking, GAP_DAMAGE,
                message + (starts_with(message, INHERITED_DAMAGE) ? strlen(INHERITED_DAMAGE) : 0), 1);
    }
}

static failure *write_notes(struct shrinking *shrinking)
{
    struct core *core = shrinking->core;
    struct shrink_summary *summary = shrinking->summary;
    struct coverage *coverage = &shrinking->coverage;
    summary->has_host_notes = core_host_record(core) && !shrinking->plan->no_notes;
    summary->original_threads = MAX(core->coverage.original_threads, shrinking->diagnosis.census.threads);
    *coverage = (struct coverage){ORIGIN_SHRUNK, core->coverage.flags | COVERS_SOME_MEMORY,
                                  summary->original_threads};
    coverage->flags |= (summary->threads < shrinking->diagnosis.census.threads ? COVERS_SOME_BLOCKS : 0) |
                       (shrinking->choice.splits_clusters ? COVERS_SOME_WARPS : 0) |
                       (core->threads_lost ? COVERAGE_LOST_THREADS : 0);
    // Where the memory was says what is wrong with an address, even without its bytes.
    if (core_layout(core))
        coverage->ranges = *core_layout(core);
    list_gaps(shrinking);
    failure *error =
        summary->has_host_notes ? writer_add_host_record(shrinking->writer, core_host_record(core)) : NULL;
    return error ? error : writer_add_coverage(shrinking->writer, coverage);
}

static failure *shrink(struct shrinking *shrinking)
{
    failure *error;
    if ((error = choose(shrinking)) ||
        (error = copy_choice(&shrinking->choice, shrinking->writer, shrinking->summary, &shrinking->words)) ||
        (error = copy_memory(shrinking)) || (error = write_notes(shrinking)) ||
        (error = writer_seal(shrinking->writer)))
        return error;

    return fail_within(verify_shrunk(fileno(shrinking->writer->stream.file.stream), &shrinking->diagnosis),
                       shrinking->plan->no_memory ? "it cannot be shrunk with --no-memory"
                                                  : "it cannot be shrunk, but pack keeps all of it");
}

failure *shrink_core(struct program *program, const struct shrink_plan *plan, struct cudbgcore_writer *writer,
                     struct shrink_summary *summary)
{
    if (program->core->devices.count == 0)
        return fail(CUDBGCORE_DAMAGED,
                    "its tables are lost, so there is nothing to shrink; extract saves its images");
    struct shrinking shrinking = {program->core, plan, writer, summary,
                                  .choice = {program, !plan->no_memory}};
    failure *error = shrink(&shrinking);
    diagnosis_free(&shrinking.diagnosis);
    map_free(&shrinking.choice.kept, NULL);
    text_free(&shrinking.words);
    free(shrinking.coverage.gaps.items);
    free(shrinking.regions.items);
    free(shrinking.windows.items);
    return error;
}
