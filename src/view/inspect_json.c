#include "analysis/contents.h"
#include "core/exception.h"
#include "core/notes.h"
#include "view/coverage.h"
#include "view/host.h"
#include "view/inspect.h"
#include "view/records.h"

static json *finished_text(struct text *text)
{
    json *string = json_text(text_string(text));
    text_free(text);
    return string;
}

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
    return record;
}

static json *access_record(struct program *program, const struct fault *fault)
{
    const struct access *access = fault->access;
    json *record = json_record(), *lanes = json_list(), *findings = json_list(), *pattern = NULL;
    json_set(record, "kind", json_text(access_kind_name(access->operand.kind)));
    json_set(record, "space", json_text(space_name(access->operand.space)));
    json_set(record, "size", json_count(access->operand.size));
    json_set(record, "confidence", json_text(confidence_name(access->confidence)));
    json_set(record, "reason", json_text(access->reason));
    json_set(record, "expression", json_text(access->expression));
    for (unsigned i = 0; i < access->lane_count; i++)
        json_append(lanes, lane_record(access, &access->lanes[i]));
    json_set(record, "lanes", lanes);
    json_set(record, "lanes_uncertain", json_flag(access->lanes_uncertain));
    if (access->has_pattern) {
        pattern = json_record();
        json_set(pattern, "base", json_address(access->base));
        json_set(pattern, "stride", json_integer(access->stride));
    }
    json_set(record, "pattern", pattern);
    for (size_t i = 0; i < fault->findings.count; i++) {
        json *finding = json_record();
        json_set(finding, "kind", json_text(fault->findings.items[i].kind));
        json_set(finding, "text", json_text(fault->findings.items[i].text));
        json_set(
            finding, "range",
            allocation_record(program, core_recording(program->core), fault->findings.items[i].allocation));
        json_append(findings, finding);
    }
    json_set(record, "findings", findings);
    return record;
}

static json *assertion_record(const struct assertion *assertion)
{
    json *record = json_record();
    json_set(record, "text", json_text(assertion->text));
    json_set(record, "file", json_text(assertion->file));
    json_set(record, "line", assertion->line ? json_count(assertion->line) : NULL);
    json_set(record, "function", json_text(assertion->function));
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
    json *record = exception_record(fault->code);
    if (record) {
        json_set(record, "meaning", json_text(exception_info(fault->code)->meaning));
        json_set(record, "causes", json_text(exception_info(fault->code)->causes));
        json_set(record, "driver_text", json_text(fault->sm->exception_text));
    }
    return record;
}

static json *fault_record(struct program *program, const struct fault *fault)
{
    json *record = json_record(), *peers = json_list();
    const struct grid *grid = fault->focus.warp ? fault->focus.warp->block->grid : NULL;
    struct text summary = {0};
    add_fault_headline(&summary, fault);
    json_set(record, "kind", json_text(verdict_name(fault->kind)));
    json_set(record, "summary", finished_text(&summary));
    json_set(record, "exception", explained_exception(fault));
    json_set(record, "error_pc", fault->error ? json_address(fault->error->pc) : NULL);
    json_set(record, "instruction", fault->error ? instruction_summary(fault) : NULL);
    json_set(record, "location", frames_record(fault->location));
    json_set(record, "site", frames_record(fault->site_frames));
    json_set(record, "kernel", fault->kernel ? json_text(fault->kernel->qualified) : NULL);
    json_set(record, "label", fault->kernel ? json_text(fault->label.text) : NULL);
    json_set(record, "configuration", json_text(fault->label.configuration));
    json_set(record, "signature", signature_record(fault->signature, SIGNATURE_VERSION));
    json_set(record, "grid_dim", grid ? json_xyz(grid->row.grid_dim) : NULL);
    json_set(record, "block_dim", grid ? json_xyz(grid->row.block_dim) : NULL);
    json_set(record, "device", json_count(fault->sm->device->row.id));
    json_set(record, "sm", json_count(fault->sm->row.id));
    json_set(record, "threads", json_count(fault->threads));
    json_set(record, "warps", json_count(fault->warps));
    json_set(record, "focus", grid ? thread_record(lane_thread(&fault->focus)) : NULL);
    json_set(record, "frames", frames_record(fault->frames));
    json_set(record, "arguments", arguments_record(fault->arguments));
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

static json *group_record(struct program *program, const struct group *group)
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
    json_set(record, "summary", finished_text(&summary));
    json_set(record, "kernel", kernel_name_record(program, group->grid));
    json_set(record, "label",
             place_names(grid_kernel(program, group->grid)) ? json_text(group->label.text) : NULL);
    json_set(record, "configuration", json_text(group->label.configuration));
    json_set(record, "first", thread_record(group->first));
    json_set(record, "frames", frames_record(group->frames));
    return record;
}

static json *absence_record(struct program *program, const struct absence *absence)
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

static json *origin_record(const struct core *core)
{
    const struct metadata_row *metadata = &core->metadata;
    struct text driver = {0};
    json *record = json_record();
    json_set(record, "generator", json_text(core->generator));
    if (metadata->driver_major)
        text_printf(&driver, "%" PRIu32 ".%02" PRIu32, metadata->driver_major, metadata->driver_minor);
    json_set(record, "driver", driver.length ? finished_text(&driver) : NULL);
    json_set(record, "time", metadata->time ? json_text(dump_time(core, true).text) : NULL);
    return record;
}

void inspect_json(struct output *output, const struct report *report)
{
    struct document *document = &output->document;
    struct text summary = {0};
    add_headline(&summary, report);
    document_add(document, "verdict", json_text(verdict_name(report->verdict)));
    document_add(document, "summary", finished_text(&summary));
    document_add(document, "signature", signature_record(report->signature, SIGNATURE_VERSION));
    document_add(document, "origin", origin_record(output->program->core));
    document_add(document, "coverage", core_coverage_record(output->program->core));
    document_add(document, "process", process_record(output->program->core));
    document_add(document, "host_threads", host_threads_record(output));
    document_add(document, "pending_calls", pending_calls_record(output->program));
    document_add(document, "threads", json_count(report->census.threads));
    document_begin_list(document, "not_dumped");
    for (unsigned left = report->omissions; left; left &= left - 1)
        document_add_item(document, json_text(omission_name(left & -left)));
    document_begin_list(document, "faults");
    for (size_t i = 0; i < report->faults.list.count; i++)
        document_add_item(document, fault_record(output->program, report->faults.list.items[i]));
    document_begin_list(document, "groups");
    for (size_t i = 0; i < report->groups.count; i++)
        document_add_item(document, group_record(output->program, report->groups.items[i]));
    document_begin_list(document, "grids");
    for (size_t i = 0; i < report->absences.count; i++)
        document_add_item(document, absence_record(output->program, &report->absences.items[i]));
    document_begin_list(document, "next");
    for (size_t i = 0; i < report->advice_count; i++)
        document_add_item(document, json_text(report->advice[i]));
}
