#include "json/fault.h"
#include "core/exception.h"
#include "words/access.h"
#include "words/fault.h"
#include "json/findings.h"
#include "json/host.h"
#include "json/origin.h"
#include "json/records.h"
#include "json/transfer.h"

static json *lane_record(const struct access *access, const struct lane_access *one)
{
    static const char *const flaw_names[] = {"null",     "misaligned", "past_end",   "wrong_window",
                                             "unmapped", "peer_gone",  "unallocated"};
    const struct judged_address *address = &one->address;
    bool known = access->confidence != CONFIDENCE_STALE;
    json *record = json_record(), *flaws = json_list();
    json_set(record, "lane", json_count(one->lane.row.id));
    json_set(record, "address", known ? json_address(address->value) : NULL);
    json_set(record, "past_end",
             address->flaws & FLAW_PAST_END ? json_integer(address_past_end(address)) : NULL);
    json_set(record, "space", known ? json_text(space_name(address->resolved.space)) : NULL);
    json_set(record, "cluster_rank", address->is_remote ? json_count(address->rank) : NULL);
    for (size_t i = 0; i < COUNT_OF(flaw_names); i++)
        if (address->flaws >> i & 1)
            json_append(flaws, json_text(flaw_names[i]));
    json_set(record, "flaws", flaws);
    json_set(record, "odd", json_flag(one->is_odd));
    return record;
}

static json *access_record(struct program *program, const struct fault *fault)
{
    const struct access *access = fault->access;
    json *record = json_record(), *lanes = json_list(), *pattern = NULL;
    bool is_known = access->confidence != CONFIDENCE_STALE;
    struct text reason = {0}, summary = {0};
    add_access_reason(&reason, access);
    if (is_known)
        add_fault_address(&summary, fault);
    json_set(record, "kind", json_text(access_kind_name(access->operand.kind)));
    json_set(record, "role", json_text(access_role_name(access->operand.role)));
    json_set(record, "space", json_text(space_name(access->operand.space)));
    json_set(record, "size", json_count(access->operand.size));
    json_set(record, "confidence", json_text(confidence_name(access->confidence)));
    json_set(record, "reason", json_take_text(&reason));
    json_set(record, "expression", json_text(access->expression));
    json_set(record, "summary", is_known ? json_take_text(&summary) : NULL);
    json_set(record, "lane",
             access->lane_count ? json_count(access->lanes[access->focus].lane.row.id) : NULL);
    for (unsigned i = 0; i < access->lane_count; i++)
        json_append(lanes, lane_record(access, &access->lanes[i]));
    json_set(record, "lanes", lanes);
    json_set(record, "lanes_uncertain", json_flag(access->lanes_uncertain));
    json_set(record, "operand_uncertain", json_flag(access->has_rival));
    if (access->has_pattern) {
        pattern = json_record();
        json_set(pattern, "base", json_address(access->base));
        json_set(pattern, "stride", json_integer(access->stride));
    }
    json_set(record, "pattern", pattern);
    json_set(record, "origin", origin_record(access->origin));
    json_set(record, "findings", findings_record(program, &fault->address_findings));
    return record;
}

static json *assertion_record(const struct assertion *assertion)
{
    json *record = json_record();
    json_set(record, "text", json_text(assertion->text));
    json_set(record, "file", json_text(assertion->file));
    json_set(record, "line", assertion->line ? json_count(assertion->line) : NULL);
    json_set(record, "function", json_text(assertion->function));
    json_set(record, "comparison", requirement_record(assertion->comparison));
    return record;
}

static json *instruction_summary(const struct fault *fault)
{
    json *record = json_record();
    json_set(record, "decoded", json_flag(fault->is_decoded));
    json_set(record, "name", json_text(fault->instruction.name));
    json_set(record, "family", fault->is_decoded ? json_text(family_name(fault->instruction.family)) : NULL);
    return record;
}

static json *explained_exception(const struct fault *fault)
{
    json *record = exception_record(fault->kind == VERDICT_TRAP ? 0 : fault->code);
    if (record) {
        json_set(record, "meaning", json_text(exception_info(fault->code)->meaning));
        json_set(record, "causes", json_text(exception_info(fault->code)->causes));
        json_set(record, "driver_text", json_text(fault->sm->exception_text));
    }
    return record;
}

static json *where_record(const struct whereabouts *where)
{
    json *record = json_record();
    json_set(record, "frames", frames_record(where->frames));
    json_set(record, "own", where->frames.count ? json_count(where->own) : NULL);
    json_set(record, "ran_on", json_flag(where->ran_on));
    return record;
}

static json *reach_record(struct reach reach)
{
    json *record = json_record();
    json_set(record, "kind", json_text(access_kind_name(reach.kind)));
    json_set(record, "size", reach.size ? json_count(reach.size) : NULL);
    json_set(record, "space", json_text(space_name(reach.space)));
    return record;
}

static json *inference_record(const struct inferred_argument *inferred)
{
    json *record = json_record(), *fields = json_list();
    for (size_t i = 0; i < inferred->field_count; i++) {
        json *field = json_record();
        json_set(field, "offset", json_count(inferred->fields[i].offset));
        json_set(field, "size", json_count(inferred->fields[i].size));
        json_set(field, "type", json_text(inferred->fields[i].type));
        json_set(field, "value", json_text(inferred->fields[i].value));
        json_append(fields, field);
    }
    json_set(record, "fields", fields);
    return record;
}

static json *inferred_arguments(const struct fault *fault)
{
    json *list = arguments_record(fault->arguments);
    for (size_t i = 0; list && i < json_object_array_length(list); i++) {
        const struct inferred_argument *one = fault->inferred ? &fault->inferred[i] : NULL;
        json_set(json_object_array_get_idx(list, i), "inferred",
                 one && one->field_count ? inference_record(one) : NULL);
    }
    return list;
}

json *fault_record(struct program *program, const struct fault *fault)
{
    json *record = json_record(), *peers = json_list();
    const struct grid *grid = fault->focus.warp ? fault->focus.warp->block->grid : NULL;
    struct text summary = {0}, meaning = {0};
    add_fault_headline(&summary, fault);
    add_fault_meaning(&meaning, fault, true);
    json_set(record, "kind", json_text(verdict_name(fault->kind)));
    json_set(record, "summary", json_take_text(&summary));
    json_set(record, "exception", explained_exception(fault));
    json_set(record, "meaning", json_take_text(&meaning));
    json_set(record, "findings", findings_record(program, &fault->findings));
    json_set(record, "reach", fault->reach.is_known ? reach_record(fault->reach) : NULL);
    json_set(record, "error_pc", fault->error ? json_address(fault->error->pc) : NULL);
    json_set(record, "instruction", fault->error ? instruction_summary(fault) : NULL);
    json_set(record, "location", frames_record(fault->location));
    json_set(record, "site", frames_record(fault->site_frames));
    json_set(record, "where", where_record(&fault->where));
    json_set(record, "kernel", fault->kernel ? json_text(fault->kernel->qualified) : NULL);
    json_set(record, "label", fault->kernel ? json_text(fault->label.text) : NULL);
    json_set(record, "configuration", json_text(fault->label.configuration));
    json_set(record, "signature", signature_record(fault->signature, SIGNATURE_VERSION));
    json_set(record, "grid_dim", grid ? json_xyz(grid->row.grid_dim) : NULL);
    json_set(record, "block_dim", grid ? json_xyz(grid->row.block_dim) : NULL);
    json_set(record, "device", json_count(fault->sm->device->row.id));
    json_set(record, "sm", json_count(fault->sm->row.id));
    json_set(record, "threads", json_count(fault->threads));
    json_set(record, "more_threads", json_flag(fault->has_more_threads));
    json_set(record, "warps", json_count(fault->warps));
    json_set(record, "focus", grid ? thread_record(lane_thread(&fault->focus)) : NULL);
    json_set(record, "frames", frames_record(fault->frames));
    json_set(record, "arguments", inferred_arguments(fault));
    json_set(record, "copy", transfer_record(&fault->transfer));
    json_set(record, "assertion", fault->kind == VERDICT_ASSERT ? assertion_record(&fault->assertion) : NULL);
    json_set(record, "access", fault->access ? access_record(program, fault) : NULL);
    for (size_t i = 0; i < fault->peer_count; i++) {
        json *peer = json_record();
        json_set(peer, "block", json_xyz(fault->peers[i]));
        json_set(peer, "live", json_flag(fault->peer_is_live));
        json_append(peers, peer);
    }
    json_set(record, "peers", peers);
    json_set(record, "launch", launch_record(program, grid));
    return record;
}
