// What the threads that are not at fault do, and which are missing.
#include "view/code/frame_text.h"
#include "view/inspect.h"
#include "view/link.h"
#include "words/wait.h"

static void put_remark(struct screen *screen, struct text *text)
{
    if (text->length) {
        screen_label(screen, "");
        put_wrapped(screen, LABEL_WIDTH + 4, "  %s", text_string(text));
        screen_break(screen);
    }
    text_free(text);
}

static void put_wait(struct screen *screen, const struct group *group)
{
    struct text awaited = {0}, conclusion = {0};
    add_wait(&awaited, group, group->wait);
    add_conclusion(&conclusion, group->wait);
    put_remark(screen, &awaited);
    put_remark(screen, &conclusion);
}

static bool is_listed(const struct diagnosis *diagnosis, const struct group *group,
                      const struct detail *detail)
{
    if (detail->is_full || !group->is_prominent)
        return detail->is_full;
    if (diagnosis->faults.list.count)
        return detail->most[PART_OTHER_GROUPS] != 0;
    return group->number < detail->most[PART_WAITS] || group->number + 1 == diagnosis->groups.count ||
           group->is_first_hopeless;
}

void put_groups(struct output *output, const struct diagnosis *diagnosis, const struct detail *detail)
{
    struct screen *screen = &output->screen;
    bool is_hang = diagnosis->faults.list.count == 0;
    size_t hidden = 0;
    uint64_t rest = 0;
    bool explains = is_hang || detail->is_full;
    // Counts are aligned unless remarks, which are indented, stand between them.
    int width = diagnosis->groups.count && !explains
                    ? (int)strlen(counted(diagnosis->groups.items[0]->threads, "thread").text)
                    : 0;
    for (size_t i = 0; i < diagnosis->groups.count; i++) {
        const struct group *group = diagnosis->groups.items[i];
        if (!is_listed(diagnosis, group, detail)) {
            hidden++;
            rest += group->threads;
            continue;
        }
        struct text text = {0};
        add_group_place(&text, group);
        screen_label(screen, i ? "" : is_hang ? "Threads" : "Others");
        link_thread(screen, group->first);
        put(screen, "%*s", width, counted(group->threads, "thread").text);
        size_t indent = explains ? LABEL_WIDTH + 4 : screen->column + 1;
        put_wrapped(screen, indent, " %s", text_string(&text));
        text_free(&text);
        if (diagnosis->absences.count > 1)
            put_unbroken(screen, indent, "(grid %" PRIu64 ")", group->grid->row.id);
        screen_break(screen);
        if (is_hang && i < detail->most[PART_WAITS_WITH_SOURCE])
            put_source_line(output, group_frame(group)->site, LABEL_WIDTH);
        if (group->wait && explains)
            put_wait(screen, group);
    }
    if (rest) {
        screen_label(screen, hidden < diagnosis->groups.count ? "" : "Others");
        put(screen, "%*s at %s; stacks shows all", width, counted(rest, "thread").text,
            counted(hidden, "other place").text);
        screen_break(screen);
    }
}

static void put_exited(struct screen *screen, const struct absence *absence,
                       const struct exited_warps *exited)
{
    uint64_t threads = volume_xyz(absence->grid->row.block_dim);
    screen_label(screen, "");
    const char *separator = "threads ";
    for (unsigned first = 0, end; first < SM_WARPS; first = end + 1) {
        for (end = first; end < SM_WARPS && exited->warps >> end & 1;)
            end++;
        if (end > first) {
            put_wrapped(screen, LABEL_WIDTH, "%s%u-%" PRIu64, separator, first * WARP_LANES,
                        MIN((uint64_t)end * WARP_LANES, threads) - 1);
            separator = ", ";
        }
    }
    put_wrapped(screen, LABEL_WIDTH, " have exited in block " XYZ_FORMAT, XYZ(exited->first->row.index));
    if (exited->blocks > 1)
        put_wrapped(screen, LABEL_WIDTH, " and %s", counted(exited->blocks - 1, "other").text);
    screen_break(screen);
}

static void put_absences(struct output *output, const struct diagnosis *diagnosis,
                         const struct detail *detail)
{
    struct screen *screen = &output->screen;
    for (size_t i = 0; i < shown_of(diagnosis->absences.count, detail->most[PART_GRIDS], detail->is_full);
         i++) {
        const struct absence *absence = &diagnosis->absences.items[i];
        const struct grid *grid = absence->grid;
        uint64_t blocks = volume_xyz(grid->row.grid_dim);
        screen_label(screen, i ? "" : "Blocks");
        if (diagnosis->absences.count > 1)
            put(screen, "grid %" PRIu64 ": ", grid->row.id);
        bool has_all = core_has_all_threads(diagnosis->program->core);
        put(screen, "%s of %s %s", count_phrase(grid->live_blocks).text, count_phrase(blocks).text,
            !has_all                 ? "in this core"
            : grid->live_blocks == 1 ? "remains"
                                     : "remain");
        if (grid->live_blocks < blocks && has_all)
            put_wrapped(screen, LABEL_WIDTH, "; the rest have finished, or not started");
        screen_break(screen);
        for (size_t j = 0;
             j < shown_of(absence->exited.count, detail->most[PART_EXITED_PATTERNS], detail->is_full); j++)
            put_exited(screen, absence, &absence->exited.items[j]);
        if (absence->blocks_without_peer) {
            screen_label(screen, "");
            put(screen, "a cluster peer is missing for %s",
                counted(absence->blocks_without_peer, "block").text);
            screen_break(screen);
        }
    }
}

void put_hang(struct output *output, const struct diagnosis *diagnosis, const struct detail *detail)
{
    for (size_t i = 0; i < shown_of(diagnosis->absences.count, detail->most[PART_GRIDS], detail->is_full);
         i++)
        put_kernel_line(output, diagnosis->absences.items[i].grid, detail->is_full);
    put_groups(output, diagnosis, detail);
    put_absences(output, diagnosis, detail);
}
