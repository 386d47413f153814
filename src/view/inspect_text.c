// The crash report as text: the verdict, the first fault, and what the other threads do.
#include "analysis/contents.h"
#include "core/notes.h"
#include "view/frame_text.h"
#include "view/host.h"
#include "view/inspect.h"
#include "view/listings.h"

enum {
    MOST_OTHER_FAULTS = 3,
    MOST_OTHER_GROUPS = 3,
    MOST_HANG_GROUPS = 8,
    MOST_GRIDS = 3,
    MOST_GAPS = 3,
    MOST_PATTERNS = 2
};

static size_t shown_of(size_t count, size_t most, bool full)
{
    return full || count <= most + 1 ? count : most;
}

static void put_headline(struct page *page, struct text *text, enum style style)
{
    if (text->length > (size_t)2 * PAGE_WIDTH) {
        text_truncate(text, (size_t)2 * PAGE_WIDTH);
        text_add(text, "...");
    }
    put_styled(page, style, "%s", text_string(text));
    text_free(text);
    page_break(page);
    page_break(page);
}

static void put_other_faults(struct output *output, const struct faults *faults, bool full)
{
    struct page *page = &output->page;
    size_t shown = shown_of(faults->list.count, 1 + MOST_OTHER_FAULTS, full);
    for (size_t i = 1; i < shown; i++) {
        const struct fault *fault = faults->list.items[i];
        struct frames at = fault->location.count ? fault->location : fault->site_frames;
        struct text text = {0};
        add_fault_headline(&text, fault);
        if (full) {
            put_headline(page, &text, STYLE_ALARM);
            put_fault(output, fault, true);
        } else {
            page_label(page, i == 1 ? "Also" : "");
            put_clipped(page, text_string(&text), text.length, PAGE_WIDTH - LABEL_WIDTH);
            put_wrapped(page, LABEL_WIDTH + 2, "%s%s, %s", at.count ? " at " : "",
                        at.count ? position_phrase(at.items).text : "",
                        counted(fault->threads, "thread").text);
            text_free(&text);
        }
        page_break(page);
    }
    if (shown < faults->list.count) {
        page_label(page, "");
        put(page, "and %zu more faults; --full shows all", faults->list.count - shown);
        page_break(page);
    }
}

static void put_groups(struct output *output, const struct report *report, bool full)
{
    struct page *page = &output->page;
    bool is_hang = report->faults.list.count == 0;
    size_t shown = shown_of(report->groups.count, is_hang ? MOST_HANG_GROUPS : MOST_OTHER_GROUPS, full);
    uint64_t rest = 0;
    int width = shown ? (int)strlen(counted(report->groups.items[0]->threads, "thread").text) : 0;
    for (size_t i = 0; i < report->groups.count; i++) {
        const struct group *group = report->groups.items[i];
        // In a hang, the smallest group is often the one that the others wait for.
        if (i >= shown && !(is_hang && i + 1 == report->groups.count)) {
            rest += group->threads;
            continue;
        }
        struct text text = {0};
        add_group_place(&text, group);
        page_label(page, i ? "" : is_hang ? "Threads" : "Others");
        put(page, "%*s", width, counted(group->threads, "thread").text);
        put_wrapped(page, page->column + 1, " %s", text_string(&text));
        text_free(&text);
        if (report->absences.count > 1)
            put(page, " (grid %" PRIu64 ")", group->grid->row.id);
        page_break(page);
        if (is_hang && i < MOST_OTHER_GROUPS)
            put_source_line(output, group_frame(group)->site, LABEL_WIDTH);
    }
    if (rest) {
        page_label(page, "");
        put(page, "%*s at %zu other places; stacks shows all", width, counted(rest, "thread").text,
            report->groups.count - shown - is_hang);
        page_break(page);
    }
}

static void put_exited(struct page *page, const struct absence *absence, const struct exited_warps *exited)
{
    uint64_t threads = volume_xyz(absence->grid->row.block_dim);
    page_label(page, "");
    const char *separator = "threads ";
    for (unsigned first = 0, end; first < SM_WARPS; first = end + 1) {
        for (end = first; end < SM_WARPS && exited->warps >> end & 1;)
            end++;
        if (end > first) {
            put_wrapped(page, LABEL_WIDTH, "%s%u-%" PRIu64, separator, first * WARP_LANES,
                        MIN((uint64_t)end * WARP_LANES, threads) - 1);
            separator = ", ";
        }
    }
    put_wrapped(page, LABEL_WIDTH, " have exited in block " XYZ_FORMAT, XYZ(exited->first->row.index));
    if (exited->blocks > 1)
        put_wrapped(page, LABEL_WIDTH, " and %s", counted(exited->blocks - 1, "other").text);
    page_break(page);
}

static void put_absences(struct output *output, const struct report *report, bool full)
{
    struct page *page = &output->page;
    for (size_t i = 0; i < shown_of(report->absences.count, MOST_GRIDS, full); i++) {
        const struct absence *absence = &report->absences.items[i];
        const struct grid *grid = absence->grid;
        uint64_t blocks = volume_xyz(grid->row.grid_dim);
        page_label(page, i ? "" : "Blocks");
        if (report->absences.count > 1)
            put(page, "grid %" PRIu64 ": ", grid->row.id);
        bool has_all = core_has_all_threads(report->program->core);
        put(page, "%s of %s %s", count_phrase(grid->live_blocks).text, count_phrase(blocks).text,
            !has_all                 ? "in this core"
            : grid->live_blocks == 1 ? "remains"
                                     : "remain");
        if (grid->live_blocks < blocks && has_all)
            put(page, "; the rest have finished, or not started");
        page_break(page);
        for (size_t j = 0; j < shown_of(absence->exited.count, MOST_PATTERNS, full); j++)
            put_exited(page, absence, &absence->exited.items[j]);
        if (absence->blocks_without_peer) {
            page_label(page, "");
            put(page, "a cluster peer is missing for %s",
                counted(absence->blocks_without_peer, "block").text);
            page_break(page);
        }
    }
}

static void put_device(struct page *page, const struct report *report)
{
    const struct core *core = report->program->core;
    const struct device *device = core->devices.items;
    if (report->faults.list.count)
        device = report->faults.list.items[0]->sm->device;
    else if (report->groups.count)
        device = report->groups.items[0]->grid->device;
    page_label(page, "GPU");
    put(page, "%" PRIu32 ", %.80s (sm_%u)", device->row.id, device->name ? device->name : "unnamed",
        device_sm(device));
    if (core->metadata.driver_major)
        put(page, ", driver %" PRIu32 ".%02" PRIu32, core->metadata.driver_major,
            core->metadata.driver_minor);
    if (core->metadata.time)
        put(page, ", dumped %s", dump_time(core, false).text);
    page_break(page);
}

static void put_coverage(struct page *page, const struct report *report, bool full)
{
    const struct core *core = report->program->core;
    const struct coverage *coverage = &core->coverage;
    if (coverage->origin != ORIGIN_DRIVER) {
        page_label(page, "");
        put(page, "%s by cudbg-core", origin_name(core));
        if (!core_has_all_threads(core) && coverage->original_threads)
            put(page, ": %s of %s", count_phrase(report->census.threads).text,
                counted(coverage->original_threads, "thread").text);
        if (coverage->flags & COVERS_SOME_MEMORY && !(report->omissions & OMITTED_GLOBAL))
            put(page, ", with only part of the memory");
        page_break(page);
    }
    size_t shown = shown_of(coverage->gaps.count, MOST_GAPS, full);
    for (size_t i = 0; i < shown; i++) {
        const struct gap *gap = &coverage->gaps.items[i];
        page_label(page, i ? "" : "Missing");
        put_wrapped(page, LABEL_WIDTH, "%.40s (%s): %.200s", gap->what, count_phrase(gap->count).text,
                    gap->why);
        page_break(page);
    }
    if (shown < coverage->gaps.count) {
        page_label(page, "");
        put(page, "and %zu more; --full shows all", coverage->gaps.count - shown);
        page_break(page);
    }
}

static void put_contents(struct page *page, const struct report *report)
{
    size_t damage = report->program->damage->count;
    page_label(page, "Core");
    if (damage)
        put_styled(page, STYLE_ALARM, "cut or damaged (%s)", counted(damage, "warning").text);
    else
        put(page, "complete");
    unsigned memory = report->omissions & ~(unsigned)OMITTED_PARAMETERS;
    for (unsigned left = memory; left; left &= left - 1)
        put(page, "%s%s",
            left == memory      ? "; no "
            : left & (left - 1) ? ", "
                                : " or ",
            omission_name(left & -left));
    put(page, "%s%s", memory ? " memory" : "",
        !(report->omissions & OMITTED_PARAMETERS) ? ""
        : core_recording(report->program->core)   ? "; kernel arguments only as recorded"
                                                  : "; no kernel arguments");
    page_break(page);
}

void inspect_text(struct output *output, const struct report *report, bool full)
{
    struct page *page = &output->page;
    struct text headline = {0};
    add_headline(&headline, report);
    put_headline(page, &headline, report->verdict == VERDICT_NO_FAULT ? STYLE_STRONG : STYLE_ALARM);
    if (report->faults.list.count) {
        put_fault(output, report->faults.list.items[0], full);
        page_break(page);
        put_other_faults(output, &report->faults, full);
        put_groups(output, report, full);
    } else if (report->groups.count) {
        for (size_t i = 0; i < shown_of(report->absences.count, MOST_GRIDS, full); i++)
            put_kernel_line(output, report->absences.items[i].grid, full);
        put_groups(output, report, full);
        put_absences(output, report, full);
        page_break(page);
    }
    put_host_threads(output, full);
    put_process(output);
    if (report->program->core->devices.count == 0) {
        put(page, "%s can still be found%s", counted(report->program->core->modules.count, "image").text,
            report->program->core->modules.count ? "; extract saves them" : "");
        page_break(page);
        if (report->program->core->modules.count)
            show_modules(output);
        return;
    }
    put_device(page, report);
    put_contents(page, report);
    put_coverage(page, report, full);
    if (report->signature.loose) {
        page_label(page, "Signature");
        put(page, "%s", full ? report->signature.exact : report->signature.loose);
        page_break(page);
    }
    for (size_t i = 0; i < report->advice_count; i++) {
        page_label(page, i ? "" : "Next");
        put_wrapped(page, LABEL_WIDTH, "%s", report->advice[i]);
        page_break(page);
    }
}
