// Where every warp and lane is, in little room: stacks are lists of frame numbers, and warps are arrays.
#include "page/parts.h"
#include "page/stacks.h"

// The places where threads faulted or wait, which need not be where they stopped.
struct marks {
    struct map numbers;
    json *list;
};

// Counted from 1; 0 when there is no such place. `shown` has the lines to name for the instruction.
static size_t mark_number(struct core_page *page, struct marks *marks, const struct place *instruction,
                          const struct place *shown)
{
    if (!instruction || !shown)
        return 0;
    uintptr_t key[] = {(uintptr_t)instruction, (uintptr_t)shown};
    size_t *number = map_get(&marks->numbers, key, sizeof key);
    if (!number && marks->list && (number = map_put_new(&marks->numbers, key, sizeof key, sizeof *number))) {
        json *record = page_stack_record(page, frames_at_place(page->program, shown));
        json_set(record, "instruction",
                 json_count(page_frame_number(page, &(struct frame){instruction, instruction->sites})));
        json_append(marks->list, record);
        *number = json_object_array_length(marks->list);
    }
    return number ? *number : 0;
}

static size_t fault_mark(struct core_page *page, struct marks *marks, const struct fault *fault)
{
    const struct place *place = fault->site ? fault->site : fault->error;
    return mark_number(page, marks, place, place);
}

static size_t wait_mark(struct core_page *page, struct marks *marks, const struct cohort *cohort,
                        const struct group *group)
{
    const struct stance *stance = group ? cohort_stance(cohort, group) : NULL;
    return stance ? mark_number(page, marks, stance->place, stance->shown) : 0;
}

// Counted from 1; 0 for none.
static size_t fault_number(const struct faults *faults, const struct fault *fault)
{
    for (size_t i = 0; fault && i < faults->list.count; i++)
        if (faults->list.items[i] == fault)
            return i + 1;
    return 0;
}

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

// [number, block, slot, threads, [[lanes, stack, is active, fault, group, mark of its wait], ...]]
// The last three count from 1, with 0 for none.
static void add_warps(struct core_page *page, struct marks *marks)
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
            uint64_t fields[] = {cohorts[i].lanes,
                                 cohorts[i].stack->number,
                                 cohorts[i].active,
                                 fault_number(&diagnosis->faults, diagnosis->faults.cohort_faults[i]),
                                 group ? group->number + 1 : 0,
                                 wait_mark(page, marks, &cohorts[i], group)};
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
    struct lane lane;
    json *record =
        page_stack_record(page, thread_read_lane(page->program->core, stack->first, &lane)
                                    ? frames_of_lane(page->program, &arena, &lane)
                                    : frames_at_pcs(page->program, &arena, grid_vantage(stack->grid),
                                                    stack->pcs, stack->depth));
    arena_free(&arena);
    return record;
}

// Low numbers get source and instructions: those of the faults, and then of each group's first thread.
static void number_telling_frames(struct core_page *page, struct marks *marks)
{
    const struct diagnosis *diagnosis = &page->diagnosis;
    const struct cohort *cohorts = diagnosis->census.cohorts.items;
    document_begin_list(page->document, "fault_marks");
    for (size_t i = 0; i < diagnosis->faults.list.count; i++) {
        const struct fault *fault = diagnosis->faults.list.items[i];
        document_add_item(page->document, json_count(fault_mark(page, marks, fault)));
        json_object_put(page_stack_record(page, fault->frames));
    }
    for (int is_prominent = 1; is_prominent >= 0; is_prominent--)
        for (size_t i = 0; i < diagnosis->census.cohorts.count; i++) {
            const struct group *group = diagnosis->cohort_groups[i];
            if (group && group->is_prominent == is_prominent && group_begins_with(group, &cohorts[i])) {
                wait_mark(page, marks, &cohorts[i], group);
                json_object_put(stack_record(page, cohorts[i].stack));
            }
        }
}

void page_add_layout(struct core_page *page)
{
    const struct core *core = page->program->core;
    const struct census *census = &page->diagnosis.census;
    struct document *document = page->document;
    struct marks marks = {.list = json_list()};
    html_begin_document(page->html, page->program);
    number_telling_frames(page, &marks);
    document_begin_list(document, "stacks");
    for (size_t i = 0; i < census->stacks.count; i++)
        document_add_item(document, stack_record(page, census->stacks.items[i]));
    document_begin_list(document, "blocks");
    for (const struct block *block = core->blocks.items;
         block && block < core->blocks.items + core->blocks.count; block++)
        document_add_item(document, numbers_record((uint64_t[]){block->sm->device->row.id, block->sm->row.id,
                                                                block->row.grid, XYZ(block->row.index)},
                                                   6));
    add_warps(page, &marks);
    document_add(document, "marks", marks.list);
    map_free(&marks.numbers, NULL);
    html_end_document(page->html, page->number, "layout");
}
