// SMs, blocks, warps, threads and their call tree.
#include "analysis/hang/stance.h"
#include "json/listings.h"
#include "json/records.h"

static json *occupancy_record(const struct occupancy *occupancy)
{
    json *record = json_record();
    json_set(record, "device", json_count(occupancy->sm->device->row.id));
    json_set(record, "sm", json_count(occupancy->sm->row.id));
    json_set(record, "threads", json_count(occupancy->threads));
    json_set(record, "warps", json_address(occupancy->warps));
    if (occupancy->block) {
        json_set(record, "grid", json_count(occupancy->block->row.grid));
        json_set(record, "block", json_xyz(occupancy->block->row.index));
    }
    return record;
}

void sms_json(struct document *document, const struct selection *selection)
{
    struct occupancy occupancy;
    document_begin_list(document, "sms");
    for (size_t next = 0; occupancy_next_sm(document->program->core, selection, &next, &occupancy);)
        document_add_item(document, occupancy_record(&occupancy));
}

void blocks_json(struct document *document, const struct selection *selection)
{
    struct occupancy occupancy;
    document_begin_list(document, "blocks");
    for (size_t next = 0; occupancy_next_block(document->program->core, selection, &next, &occupancy);)
        document_add_item(document, occupancy_record(&occupancy));
}

static json *warp_record(struct stances *stances, const struct warp_summary *summary)
{
    const struct lane *lane = &summary->lane;
    const struct warp *warp = lane->warp;
    json *record = thread_record(lane_thread(lane));
    json_set(record, "live_lanes", json_address(warp->row.valid_lanes));
    json_set(record, "active_lanes", json_address(warp->row.active_lanes));
    json_set(record, "pc", json_address(lane->row.pc));
    json_set(record, "error_pc", warp->row.error_pc_valid ? json_address(warp->row.error_pc) : NULL);
    json_set(record, "exception", exception_record(summary->exception));
    json_set(record, "broken", json_flag(warp->row.broken != 0));
    json_set(record, "barrier", json_text(warp->barrier_text));
    json_set(record, "activity",
             summary->exception ? NULL : json_text(activity_name(lane_activity(stances, lane))));
    json_set(record, "frame", frame_record(&summary->frame));
    return record;
}

void warps_json(struct document *document, const struct selection *selection)
{
    struct warp_summary summary;
    struct stances stances = {document->program};
    document_begin_list(document, "warps");
    for (size_t next = 0; occupancy_next_warp(document->program, selection, &next, &summary);)
        document_add_item(document, warp_record(&stances, &summary));
    stances_free(&stances);
}

static void add_run(void *context, const struct thread_run *run)
{
    struct document *document = context;
    struct frame frame = warp_frame_at(document->program, run->first.warp, run->pc);
    json *record = json_record();
    json_set(record, "threads", json_count(run->threads));
    json_set(record, "first", thread_record(run->first));
    json_set(record, "last", thread_record(run->last));
    json_set(record, "pc", json_address(run->pc));
    json_set(record, "active", json_flag(run->active));
    json_set(record, "exception", exception_record(run->exception));
    json_set(record, "frame", frame_record(&frame));
    document_add_item(document, record);
}

failure *threads_json(struct document *document, const struct selection *selection, bool all)
{
    document_begin_list(document, "threads");
    return selection_visit_runs(document->program->core, selection, !all, add_run, document);
}

static json *node_record(const struct call_node *node)
{
    json *record = json_record();
    json_set(record, "parent", node->parent ? json_count(node->parent->number) : NULL);
    json_set(record, "depth", json_count(node->depth));
    json_set(record, "threads", json_count(node->threads));
    json_set(record, "own_threads", json_count(node->own_threads));
    json_set(record, "faulted_threads", json_count(node->faulted_threads));
    json_set(record, "first", thread_record(node->first));
    json_set(record, "frame", frame_record(&node->frame));
    return record;
}

void call_tree_json(struct document *document, const struct call_tree *tree)
{
    document_begin_list(document, "nodes");
    for (size_t i = 0; i < tree->nodes.count; i++)
        document_add_item(document, node_record(tree->nodes.items[i]));
}
