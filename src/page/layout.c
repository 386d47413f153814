// Where every warp and lane is, in little room: stacks are lists of frame numbers, and warps are arrays.
#include "core/exception.h"
#include "page/parts.h"

// The linear index of lane 0 where the lanes follow it, as they do on a GPU; or else each live lane's thread.
static json *threads_record(struct core *core, const struct warp *warp)
{
    struct lane lanes[WARP_LANES];
    const uint32_t *dim = warp->block->grid->row.block_dim;
    unsigned count = warp_read_lanes(core, warp, lanes);
    uint64_t base = count ? linear_xyz(lanes->row.thread, dim) - lanes->row.id : 0;
    bool is_regular = base < UINT32_MAX;
    for (const struct lane *lane = lanes; lane < lanes + count; lane++)
        is_regular &= lane->row.thread[0] < dim[0] && lane->row.thread[1] < dim[1] &&
                      linear_xyz(lane->row.thread, dim) == base + lane->row.id;
    if (is_regular)
        return json_count(base);
    json *list = json_list();
    for (unsigned i = 0; i < count; i++)
        json_set_item(list, lanes[i].row.id, json_xyz(lanes[i].row.thread));
    return list;
}

static json *numbers_record(const uint64_t *numbers, size_t count)
{
    json *list = json_list();
    for (size_t i = 0; i < count; i++)
        json_append(list, json_count(numbers[i]));
    return list;
}

// [number, block, slot, threads, [[lanes, stack, is active, exception, group + 1 or 0 at fault], ...]]
static void add_warps(struct core_page *page)
{
    const struct core *core = page->program->core;
    const struct diagnosis *diagnosis = &page->diagnosis;
    const struct cohort *cohorts = diagnosis->census.cohorts.items;
    document_begin_list(page->document, "warps");
    for (size_t i = 0; i < diagnosis->census.cohorts.count;) {
        const struct warp *warp = cohorts[i].first.warp;
        json *record =
                 numbers_record((uint64_t[]){(uint64_t)(warp - core->warps.items),
                                             (uint64_t)(warp->block - core->blocks.items), warp->row.id},
                                3),
             *list = json_list();
        for (; i < diagnosis->census.cohorts.count && cohorts[i].first.warp == warp; i++) {
            const struct group *group = diagnosis->cohort_groups[i];
            uint64_t fields[] = {cohorts[i].lanes, cohorts[i].stack->number, cohorts[i].active,
                                 cohorts[i].exception, group ? group->number + 1 : 0};
            json_append(list, numbers_record(fields, COUNT_OF(fields)));
        }
        json_append(record, threads_record(page->program->core, warp));
        json_append(record, list);
        document_add_item(page->document, record);
    }
}

static json *stack_record(struct core_page *page, const struct stack *stack)
{
    struct arena arena = {0};
    json *record = page_frame_numbers(
        page, frames_at_pcs(page->program, &arena, grid_vantage(stack->grid), stack->pcs, stack->depth));
    arena_free(&arena);
    return record;
}

// Low numbers get source and instructions.
static void number_telling_frames(struct core_page *page)
{
    const struct diagnosis *diagnosis = &page->diagnosis;
    const struct cohort *cohorts = diagnosis->census.cohorts.items;
    for (size_t i = 0; i < diagnosis->faults.list.count; i++)
        json_object_put(page_frame_numbers(page, diagnosis->faults.list.items[i]->location));
    for (int faulted = 1; faulted >= 0; faulted--)
        for (size_t i = 0; i < diagnosis->census.cohorts.count; i++) {
            const struct group *group = diagnosis->cohort_groups[i];
            if (group ? !faulted && group->first.warp == cohorts[i].first.warp : faulted)
                json_object_put(stack_record(page, cohorts[i].stack));
        }
}

void page_add_layout(struct core_page *page)
{
    const struct core *core = page->program->core;
    const struct census *census = &page->diagnosis.census;
    struct document *document = page->document;
    number_telling_frames(page);
    html_begin_document(page->html, page->program);
    document_begin_list(document, "stacks");
    for (size_t i = 0; i < census->stacks.count; i++)
        document_add_item(document, stack_record(page, census->stacks.items[i]));
    document_begin_list(document, "blocks");
    for (const struct block *block = core->blocks.items;
         block && block < core->blocks.items + core->blocks.count; block++)
        document_add_item(document, numbers_record((uint64_t[]){block->sm->device->row.id, block->sm->row.id,
                                                                block->row.grid, XYZ(block->row.index)},
                                                   6));
    add_warps(page);
    html_end_document(page->html, page->number, "layout");
}
