#include "json/hang.h"
#include "words/hang.h"
#include "json/host.h"
#include "json/records.h"

json *group_record(struct program *program, const struct group *group)
{
    json *record = json_record();
    json_set(record, "threads", json_count(group->threads));
    json_set(record, "warps", json_count(group->warps));
    json_set(record, "diverged_threads", json_count(group->diverged_threads));
    json_set(record, "activity", json_text(activity_name(group->activity)));
    json_set(record, "polled_space",
             group->activity == ACTIVITY_POLLING ? json_text(space_name(group->polled_space)) : NULL);
    struct text summary = {0};
    add_group_place(&summary, group);
    json_set(record, "summary", json_take_text(&summary));
    json_set(record, "kernel", kernel_name_record(program, group->grid));
    json_set(record, "label",
             place_names(grid_kernel(program, group->grid)) ? json_text(group->label.text) : NULL);
    json_set(record, "configuration", json_text(group->label.configuration));
    json_set(record, "first", thread_record(group->first));
    json_set(record, "frames", frames_record(group->frames));
    return record;
}

json *absence_record(struct program *program, const struct absence *absence)
{
    const struct grid *grid = absence->grid;
    json *record = json_record(), *patterns = json_list();
    json_set(record, "device", json_count(grid->device->row.id));
    json_set(record, "grid", json_count(grid->row.id));
    json_set(record, "kernel", kernel_name_record(program, grid));
    json_set(record, "blocks", json_count(volume_xyz(grid->row.grid_dim)));
    json_set(record, "live_blocks", json_count(grid->live_blocks));
    json_set(record, "blocks_without_peer", json_count(absence->blocks_without_peer));
    json_set(record, "exited_threads", json_count(absence->exited_threads));
    for (size_t i = 0; i < absence->exited.count; i++) {
        const struct exited_warps *exited = &absence->exited.items[i];
        json *pattern = json_record(), *warps = json_list();
        for (unsigned warp = 0; warp < SM_WARPS; warp++)
            if (exited->warps >> warp & 1)
                json_append(warps, json_count(warp));
        json_set(pattern, "warps", warps);
        json_set(pattern, "blocks", json_count(exited->blocks));
        json_set(pattern, "first_block", json_xyz(exited->first->row.index));
        json_append(patterns, pattern);
    }
    json_set(record, "exited_warps", patterns);
    json_set(record, "launch", launch_record(program, grid));
    return record;
}
