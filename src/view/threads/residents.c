// Warps and threads.
#include "core/exception.h"
#include "view/code/frame_text.h"
#include "view/listings.h"
#include "view/table.h"
#include "json/records.h"

static struct frame frame_at(struct output *output, const struct warp *warp, uint64_t pc)
{
    const struct place *place = program_place(output->program, grid_vantage(warp->block->grid), pc, false);
    return (struct frame){place, place->sites};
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

// `lane` stands for the warp.
static json *warp_record(const struct lane *lane, const struct frame *frame, uint32_t exception)
{
    const struct warp *warp = lane->warp;
    json *record = thread_record(lane_thread(lane));
    json_set(record, "live_lanes", json_address(warp->row.valid_lanes));
    json_set(record, "active_lanes", json_address(warp->row.active_lanes));
    json_set(record, "pc", json_address(lane->row.pc));
    json_set(record, "error_pc", warp->row.error_pc_valid ? json_address(warp->row.error_pc) : NULL);
    json_set(record, "exception", exception_record(exception));
    json_set(record, "broken", json_flag(warp->row.broken != 0));
    json_set(record, "barrier", json_text(warp->barrier_text));
    json_set(record, "frame", frame_record(frame));
    return record;
}

void show_warps(struct output *output, const struct selection *selection)
{
    static const char *const headings[] = {">Device", ">SM",    ">Warp", ">Grid", "Block", "Thread",
                                           "Live",    "Active", "PC",    "Place", "State", NULL};
    struct core *core = output->program->core;
    struct table table;
    begin_listing(output, "warps", &table, headings);
    for (size_t i = 0; i < core->warps.count; i++) {
        const struct warp *warp = &core->warps.items[i];
        struct lane lanes[WARP_LANES];
        unsigned count = selection_has_warp(selection, warp) ? warp_read_lanes(core, warp, lanes) : 0;
        if (count == 0)
            continue;
        const struct lane *lane = lanes;
        uint32_t exception = 0;
        for (unsigned j = count; j-- > 0;) {
            lane = lane_is_active(&lanes[j]) ? &lanes[j] : lane;
            exception = lanes[j].row.exception ? lanes[j].row.exception : exception;
        }
        struct frame frame = frame_at(output, warp, lane->row.pc);
        if (output->is_json) {
            document_add_item(&output->document, warp_record(lane, &frame, exception));
            continue;
        }
        table_cell(&table, "%" PRIu32, warp->block->sm->device->row.id);
        table_cell(&table, "%" PRIu32, warp->block->sm->row.id);
        table_cell(&table, "%" PRIu32, warp->row.id);
        table_cell(&table, "%" PRIu64, warp->block->row.grid);
        table_cell(&table, XYZ_FORMAT, XYZ(warp->block->row.index));
        table_cell(&table, XYZ_FORMAT, XYZ(lane->row.thread));
        table_cell(&table, "%08" PRIx32, warp->row.valid_lanes);
        table_cell(&table, "%08" PRIx32, warp->row.active_lanes);
        place_cells(&table, &frame, exception,
                    warp->row.broken                                  ? "trap or breakpoint"
                    : warp->row.valid_lanes & ~warp->row.active_lanes ? "diverged"
                                                                      : "");
    }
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
    struct frame frame = frame_at(listing->output, run->first.warp, run->pc);
    if (listing->output->is_json) {
        json *record = json_record();
        json_set(record, "threads", json_count(run->threads));
        json_set(record, "first", thread_record(run->first));
        json_set(record, "last", thread_record(run->last));
        json_set(record, "pc", json_address(run->pc));
        json_set(record, "active", json_flag(run->active));
        json_set(record, "exception", exception_record(run->exception));
        json_set(record, "frame", frame_record(&frame));
        document_add_item(&listing->output->document, record);
        return;
    }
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

failure *show_threads(struct output *output, const struct selection *selection, bool all)
{
    static const char *const of_runs[] = {">Device", ">Grid", "Block", "Thread", "To block", "To thread",
                                          ">Count",  "PC",    "Place", "State",  NULL};
    static const char *const of_threads[] = {">Device", ">Grid", "Block", "Thread", ">SM", ">Warp",
                                             ">Lane",   "PC",    "Place", "State",  NULL};
    struct thread_listing listing = {.output = output, .all = all};
    begin_listing(output, "threads", &listing.table, all ? of_threads : of_runs);
    failure *error = selection_visit_runs(output->program->core, selection, !all, show_run, &listing);
    table_end(&listing.table);
    return error;
}
