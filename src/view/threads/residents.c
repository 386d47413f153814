// SMs, blocks, warps and threads.
#include "analysis/hang/stance.h"
#include "core/exception.h"
#include "view/code/frame_text.h"
#include "view/listings.h"
#include "view/table.h"
#include "words/hang.h"

static void occupancy_cells(struct table *table, const struct occupancy *occupancy)
{
    table_cell(table, "%" PRIu32, occupancy->sm->device->row.id);
    table_cell(table, "%" PRIu32, occupancy->sm->row.id);
    table_cell(table, "%s", count_phrase(occupancy->threads).text);
    table_cell(table, "%s", ranges_phrase(occupancy->warps).text);
}

void sms_text(struct output *output, const struct selection *selection)
{
    static const char *const headings[] = {">Device", ">SM", ">Threads", "Warps", NULL};
    struct table table;
    struct occupancy occupancy;
    table_begin(&table, &output->screen, headings);
    for (size_t next = 0; occupancy_next_sm(output->program->core, selection, &next, &occupancy);)
        occupancy_cells(&table, &occupancy);
    table_end(&table);
}

void blocks_text(struct output *output, const struct selection *selection)
{
    static const char *const headings[] = {">Device", ">SM",   ">Threads", "Warps",
                                           ">Grid",   "Block", "Kernel",   NULL};
    struct table table;
    struct occupancy occupancy;
    table_begin(&table, &output->screen, headings);
    for (size_t next = 0; occupancy_next_block(output->program->core, selection, &next, &occupancy);) {
        occupancy_cells(&table, &occupancy);
        table_cell(&table, "%" PRIu64, occupancy.block->row.grid);
        table_cell(&table, XYZ_FORMAT, XYZ(occupancy.block->row.index));
        table_cell(&table, "%s", kernel_brief_name(output->program, occupancy.block->grid));
    }
    table_end(&table);
}

static void place_cells(struct table *table, const struct frame *frame, uint32_t exception,
                        const char *remark)
{
    struct text text = {0};
    add_place(&text, frame);
    table_cell(table, "0x%" PRIx64, frame->place->pc);
    table_cell(table, "%s", text_string(&text));
    table_cell(table, "%s", exception ? exception_info(exception)->name : remark);
    text_free(&text);
}

void warps_text(struct output *output, const struct selection *selection)
{
    static const char *const headings[] = {">Device", ">SM",    ">Warp", ">Grid", "Block", "Thread",
                                           "Live",    "Active", "PC",    "Place", "State", NULL};
    struct table table;
    table_begin(&table, &output->screen, headings);
    struct warp_summary summary;
    struct stances stances = {output->program};
    for (size_t next = 0; occupancy_next_warp(output->program, selection, &next, &summary);) {
        const struct warp *warp = summary.lane.warp;
        table_cell(&table, "%" PRIu32, warp->block->sm->device->row.id);
        table_cell(&table, "%" PRIu32, warp->block->sm->row.id);
        table_cell(&table, "%" PRIu32, warp->row.id);
        table_cell(&table, "%" PRIu64, warp->block->row.grid);
        table_cell(&table, XYZ_FORMAT, XYZ(warp->block->row.index));
        table_cell(&table, XYZ_FORMAT, XYZ(summary.lane.row.thread));
        table_cell(&table, "%08" PRIx32, warp->row.valid_lanes);
        table_cell(&table, "%08" PRIx32, warp->row.active_lanes);
        struct phrase state;
        snprintf(state.text, sizeof state.text, "%s%s",
                 warp->row.broken ? "trap or breakpoint"
                                  : activity_phrase(lane_activity(&stances, &summary.lane)),
                 !warp->row.broken && warp->row.valid_lanes & ~warp->row.active_lanes ? ", diverged" : "");
        place_cells(&table, &summary.frame, summary.exception, state.text);
    }
    stances_free(&stances);
    table_end(&table);
}

struct thread_listing {
    struct output *output;
    struct table table;
    bool all;
};

static void show_run(void *context, const struct thread_run *run)
{
    struct thread_listing *listing = context;
    struct table *table = &listing->table;
    const struct block *block = run->first.warp->block;
    struct frame frame = warp_frame_at(listing->output->program, run->first.warp, run->pc);
    table_cell(table, "%" PRIu32, block->sm->device->row.id);
    table_cell(table, "%" PRIu64, block->row.grid);
    table_cell(table, XYZ_FORMAT, XYZ(block->row.index));
    table_cell(table, XYZ_FORMAT, XYZ(run->first.thread));
    if (listing->all) {
        table_cell(table, "%" PRIu32, block->sm->row.id);
        table_cell(table, "%" PRIu32, run->first.warp->row.id);
        table_cell(table, "%" PRIu32, run->first.lane);
    } else {
        table_cell(table, XYZ_FORMAT, XYZ(run->last.warp->block->row.index));
        table_cell(table, XYZ_FORMAT, XYZ(run->last.thread));
        table_cell(table, "%s", count_phrase(run->threads).text);
    }
    place_cells(table, &frame, run->exception, run->active ? "" : "diverged");
}

failure *threads_text(struct output *output, const struct selection *selection, bool all)
{
    static const char *const of_runs[] = {">Device", ">Grid", "Block", "Thread", "To block", "To thread",
                                          ">Count",  "PC",    "Place", "State",  NULL};
    static const char *const of_threads[] = {">Device", ">Grid", "Block", "Thread", ">SM", ">Warp",
                                             ">Lane",   "PC",    "Place", "State",  NULL};
    struct thread_listing listing = {.output = output, .all = all};
    table_begin(&listing.table, &output->screen, all ? of_threads : of_runs);
    failure *error = selection_visit_runs(output->program->core, selection, !all, show_run, &listing);
    table_end(&listing.table);
    return error;
}
