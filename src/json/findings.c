#include "json/findings.h"

#include "core/notes.h"
#include "words/findings.h"
#include "json/array.h"
#include "json/host.h"
#include "json/records.h"

#define FINDING_NAME(kind, name) name,
static const char *const kind_names[] = {FINDING_KINDS(FINDING_NAME)};

static json *lane_list(uint32_t lanes)
{
    json *list = json_list();
    for (; lanes; lanes &= lanes - 1)
        json_append(list, json_count((unsigned)__builtin_ctz(lanes)));
    return list;
}

static void set_overflow(json *record, const struct stack_overflow *overflow)
{
    json_set(record, "depth", json_count(overflow->depth));
    json_set(record, "frame_size", overflow->frame_size ? json_count(overflow->frame_size) : NULL);
    json_set(record, "stack_used", overflow->used ? json_count(overflow->used) : NULL);
    json_set(record, "repeating", frames_record(overflow->repeating));
    json_set(record, "repeats", json_count(overflow->repeats));
}

static void set_numbers(json *record, const struct finding *finding)
{
    static const char *const lifetimes[] = {"live", "free_behind", "free_queued", "freed"};
    static const char *const registrations[] = {"never", "ended", "unrecorded"};
    switch (finding->kind) {
    case FINDING_LANE_MASK:
        json_set(record, "mask", json_address(finding->lane_mask.mask));
        json_set(record, "lanes", lane_list(finding->lane_mask.lanes));
        break;
    case FINDING_STACK_OVERFLOW:
        set_overflow(record, &finding->overflow);
        break;
    case FINDING_OUT_OF_BOUNDS:
        set_bad_index(record, finding->bad_index);
        break;
    case FINDING_TENSOR_RANK:
        json_set(record, "map_rank", json_count(finding->ranks.map));
        json_set(record, "copy_rank", json_count(finding->ranks.instruction));
        break;
    case FINDING_TENSOR_OUTSIDE:
        json_set(record, "start", json_address(finding->tensor.address));
        if (finding->tensor.size)
            json_set(record, "size", json_count(finding->tensor.size));
        json_set(record, "begins_outside", json_flag(finding->tensor.begins_outside));
        break;
    case FINDING_NEAR_NULL:
        json_set(record, "offset", json_integer(finding->from_null));
        break;
    case FINDING_MISALIGNED:
        json_set(record, "alignment", json_count(finding->misaligned.alignment));
        json_set(record, "offset", json_count(finding->misaligned.offset));
        break;
    case FINDING_WRONG_WINDOW:
        json_set(record, "space", json_text(space_name(finding->wrong_window.address.space)));
        json_set(record, "address", json_address(finding->wrong_window.address.offset));
        break;
    case FINDING_PAST_END:
        json_set(record, "space", json_text(space_name(finding->past_end.space)));
        if (finding->past_end.space == SPACE_CONSTANT)
            json_set(record, "bank", json_count(finding->past_end.bank));
        break;
    case FINDING_CLUSTER_PEER:
        json_set(record, "block", json_xyz(finding->peer.block));
        json_set(record, "live", json_flag(!finding->peer.is_gone));
        break;
    case FINDING_VARIABLE:
        json_set(record, "variable", json_text(finding->variable->qualified));
        break;
    case FINDING_ALLOCATION:
    case FINDING_FREED:
    case FINDING_FREE_QUEUED:
        json_set(record, "lifetime", json_text(lifetimes[finding->lifetime]));
        break;
    case FINDING_HOST_POINTER:
        json_set(record, "registration", json_text(registrations[finding->host_pointer.registration]));
        json_set(record, "host_memory", json_text(mapping_kind_name(finding->host_pointer.mapping->kind)));
        break;
    case FINDING_HOST_ALIAS:
        json_set(record, "address", json_address(finding->device_address));
        break;
    case FINDING_EMPTY_TENSOR_MAP:
    case FINDING_NULL:
    case FINDING_UNEXPLAINED:
    case FINDING_STATIC_SHARED:
    case FINDING_RANGE:
    case FINDING_UNRECORDED:
        break;
    }
}

static json *finding_record(struct program *program, const struct finding *finding)
{
    static const char *const sides[] = {NULL, "before", "inside", "past_end"};
    json *record = json_record();
    struct text text = {0};
    add_finding(&text, program, finding);
    json_set(record, "kind", json_text(kind_names[finding->kind]));
    json_set(record, "text", json_take_text(&text));
    set_numbers(record, finding);
    if (finding->bearing.side) {
        json_set(record, "position", json_text(sides[finding->bearing.side]));
        json_set(record, "distance", json_count(finding->bearing.distance));
        json_set(record, "start", json_address(finding->bearing.start));
        json_set(record, "size", json_count(finding->bearing.size));
    }
    json_set(record, "range", allocation_record(program, core_recording(program->core), finding->allocation));
    return record;
}

json *findings_record(struct program *program, const struct findings *findings)
{
    json *list = json_list();
    for (size_t i = 0; i < findings->count; i++)
        json_append(list, finding_record(program, &findings->items[i]));
    return list;
}
