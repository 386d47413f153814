// SMs, blocks, and their memory.
#include "view/code/frame_text.h"
#include "view/listings.h"
#include "view/table.h"

// The threads in a block's warps that match. Their slots are added to `warps`.
static uint64_t count_threads(const struct core *core, const struct block *block,
                              const struct selection *selection, uint64_t *warps)
{
    uint64_t threads = 0;
    for (const struct warp *warp = &core->warps.items[block->first_warp];
         warp < &core->warps.items[block->first_warp + block->warp_count]; warp++)
        if (selection_has_warp(selection, warp)) {
            threads += (uint64_t)__builtin_popcount(warp->row.valid_lanes);
            *warps |= UINT64_C(1) << warp->row.id % SM_WARPS;
        }
    return threads;
}

// `block` is NULL for a whole SM.
static void show_row(struct output *output, struct table *table, const struct sm *sm,
                     const struct block *block, uint64_t threads, uint64_t warps)
{
    if (output->is_json) {
        json *record = json_record();
        json_set(record, "device", json_count(sm->device->row.id));
        json_set(record, "sm", json_count(sm->row.id));
        json_set(record, "threads", json_count(threads));
        json_set(record, "warps", json_address(warps));
        if (block) {
            json_set(record, "grid", json_count(block->row.grid));
            json_set(record, "block", json_xyz(block->row.index));
        }
        document_add_item(&output->document, record);
        return;
    }
    table_cell(table, "%" PRIu32, sm->device->row.id);
    table_cell(table, "%" PRIu32, sm->row.id);
    table_cell(table, "%s", count_phrase(threads).text);
    table_cell(table, "%s", ranges_phrase(warps).text);
    if (block) {
        table_cell(table, "%" PRIu64, block->row.grid);
        table_cell(table, XYZ_FORMAT, XYZ(block->row.index));
        table_cell(table, "%s", kernel_brief_name(output->program, block->grid));
    }
}

void show_blocks(struct output *output, const struct selection *selection)
{
    static const char *const headings[] = {">Device", ">SM",   ">Threads", "Warps",
                                           ">Grid",   "Block", "Kernel",   NULL};
    const struct core *core = output->program->core;
    struct table table;
    begin_listing(output, "blocks", &table, headings);
    for (size_t i = 0; i < core->blocks.count; i++) {
        const struct block *block = &core->blocks.items[i];
        uint64_t warps = 0, threads = block->warp_count ? count_threads(core, block, selection, &warps) : 0;
        if (threads)
            show_row(output, &table, block->sm, block, threads, warps);
    }
    table_end(&table);
}

void show_sms(struct output *output, const struct selection *selection)
{
    static const char *const headings[] = {">Device", ">SM", ">Threads", "Warps", NULL};
    const struct core *core = output->program->core;
    struct table table;
    uint64_t warps = 0, threads = 0;
    begin_listing(output, "sms", &table, headings);
    for (size_t i = 0; i < core->blocks.count; i++) {
        const struct block *block = &core->blocks.items[i];
        threads += block->warp_count ? count_threads(core, block, selection, &warps) : 0;
        if (threads && (i + 1 == core->blocks.count || block[1].sm != block->sm)) {
            show_row(output, &table, block->sm, NULL, threads, warps);
            warps = threads = 0;
        }
    }
    table_end(&table);
}

void show_memory_state(struct output *output, const struct lane *lane)
{
    static const char *const names[] = {"global", "shared", "local", "parameters"};
    static const char *const labels[] = {"Global", "Shared", "Local", "Parameters"};
    struct core *core = output->program->core;
    uint64_t sizes[COUNT_OF(names)] = {0}, start;
    for (size_t i = 0; i < core->ranges.count; i++) {
        const struct memory_range *range = &core->ranges.items[i];
        uint64_t from = i ? MAX(range[-1].reach, range->address) : range->address;
        sizes[0] += range->reach - MIN(from, range->reach);
    }
    if (lane) {
        sizes[1] = lane->warp->block->shared.size;
        sizes[2] = lane_local_memory(core, lane, &start).size;
        sizes[3] = lane->warp->block->grid->parameters.size;
    }
    json *record = output->is_json ? json_record() : NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (record) {
            json_set(record, names[i], json_count(sizes[i]));
            continue;
        }
        screen_label(&output->screen, labels[i]);
        put(&output->screen, "%s dumped", sizes[i] ? size_phrase(sizes[i]).text : "none");
        screen_break(&output->screen);
    }
    if (record)
        document_add(&output->document, "dumped_bytes", record);
}
