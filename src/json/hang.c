#include "json/hang.h"
#include "words/hang.h"
#include "json/host.h"
#include "json/records.h"

static json *address_record(struct wait_number number)
{
    return number.is_known ? json_address(number.value) : NULL;
}

static json *count_record(struct wait_number number)
{
    return number.is_known ? json_count(number.value) : NULL;
}

static json *value_record(const struct awaited_value *value, struct wait_number number)
{
    return number.is_known ? json_text(awaited_phrase(value, number.value).text) : NULL;
}

json *polled_record(const struct wait *wait)
{
    const struct awaited_value *value = &wait->value;
    json *record = json_record();
    struct phrase addend;
    snprintf(addend.text, sizeof addend.text, "%" PRId64, value->addend);
    json_set(record, "address", address_record(wait->address));
    json_set(record, "offset", value->size ? json_count(value->offset) : NULL);
    json_set(record, "size", value->size ? json_count(value->size) : NULL);
    json_set(record, "seen", value_record(value, value->seen));
    json_set(record, "wanted", value_record(value, value->wanted));
    json_set(record, "relation", json_text(relation_sign(value->relation)));
    json_set(record, "mask", value->mask ? json_address(value->mask) : NULL);
    json_set(record, "addend", value->addend ? json_text(addend.text) : NULL);
    return record;
}

static json *holder_record(const struct wait *holder)
{
    json *record = polled_record(holder);
    json_set(record, "thread", thread_record(holder->thread));
    return record;
}

static json *mbarrier_record(const struct mbarrier_state *state)
{
    json *record = json_record();
    json_set(record, "word", json_address(state->word));
    json_set(record, "expected", json_count(state->expected));
    json_set(record, "pending_arrivals", json_count(state->pending));
    json_set(record, "pending_bytes", state->has_bytes ? NULL : json_count(0));
    return record;
}

static void add_missing(json *list, const char *state, uint32_t threads, const struct absentees *absentees,
                        size_t count)
{
    if (!threads)
        return;
    json *record = json_record(), *parts = json_list();
    json_set(record, "threads", json_count(threads));
    json_set(record, "state", json_text(state));
    for (size_t i = 0; i < count; i++) {
        json *part = json_record();
        json_set(part, "group", absentees[i].group ? json_count(absentees[i].group->number) : NULL);
        json_set(part, "threads", json_count(absentees[i].threads));
        json_append(parts, part);
    }
    json_set(record, "groups", parts);
    json_append(list, record);
}

static json *conclusion_record(const struct wait *wait)
{
    static const char *const kinds[] = {[CONCLUSION_TOO_FEW] = "too_few_threads",
                                        [CONCLUSION_DEADLOCK] = "deadlock",
                                        [CONCLUSION_SPLIT_WARP] = "split_warp"};
    json *record = json_record();
    struct text text = {0};
    add_conclusion(&text, wait);
    json_set(record, "kind", json_text(kinds[wait->attendance.conclusion]));
    json_set(record, "text", json_take_text(&text));
    return record;
}

static json *wait_record(const struct group *group, const struct wait *wait)
{
    const struct attendance *attendance = &wait->attendance;
    json *record = polled_record(wait), *missing = json_list();
    struct text text = {0};
    add_wait(&text, group, wait);
    json_set(record, "text", text.length ? json_take_text(&text) : NULL);
    json_set(record, "holder", wait->holder ? holder_record(wait->holder) : NULL);
    json_set(record, "parity", count_record(wait->parity));
    json_set(record, "mbarrier", wait->mbarrier.is_known ? mbarrier_record(&wait->mbarrier) : NULL);
    json_set(record, "barrier", count_record(wait->barrier));
    json_set(record, "expected", count_record(wait->expected));
    json_set(record, "arrived", attendance->is_known ? json_count(attendance->arrived) : NULL);
    add_missing(missing, "exited", attendance->exited, NULL, 0);
    add_missing(missing, "elsewhere", attendance->elsewhere, attendance->absentees,
                attendance->absentee_count);
    json_set(record, "missing", missing);
    json_set(record, "conclusion", attendance->conclusion ? conclusion_record(wait) : NULL);
    return record;
}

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
    json_set(record, "own_frame", json_count(group->own_frame));
    json_set(record, "caller_frame", group->caller_frame ? json_count(group->caller_frame) : NULL);
    json_set(record, "prominent", json_flag(group->is_prominent));
    json_set(record, "wait", group->wait ? wait_record(group, group->wait) : NULL);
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
