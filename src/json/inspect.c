#include "view/inspect.h"
#include "analysis/contents.h"
#include "core/notes.h"
#include "view/coverage.h"
#include "view/host/host.h"
#include "json/fault.h"
#include "json/hang.h"
#include "json/records.h"

static json *origin_record(const struct core *core)
{
    const struct metadata_row *metadata = &core->metadata;
    struct text driver = {0};
    json *record = json_record();
    json_set(record, "generator", json_text(core->generator));
    if (metadata->driver_major)
        text_printf(&driver, "%" PRIu32 ".%02" PRIu32, metadata->driver_major, metadata->driver_minor);
    json_set(record, "driver", driver.length ? json_take_text(&driver) : NULL);
    json_set(record, "time", metadata->time ? json_text(dump_time(core, true).text) : NULL);
    return record;
}

void inspect_json(struct output *output, const struct diagnosis *diagnosis)
{
    struct document *document = &output->document;
    struct text summary = {0};
    add_headline(&summary, diagnosis);
    document_add(document, "verdict", json_text(verdict_name(diagnosis->verdict)));
    document_add(document, "summary", json_take_text(&summary));
    document_add(document, "signature", signature_record(diagnosis->signature, SIGNATURE_VERSION));
    document_add(document, "origin", origin_record(output->program->core));
    document_add(document, "coverage", core_coverage_record(output->program->core));
    document_add(document, "process", process_record(output->program->core));
    document_add(document, "host_threads", host_threads_record(output));
    document_add(document, "pending_calls", pending_calls_record(output->program));
    document_add(document, "threads", json_count(diagnosis->census.threads));
    document_begin_list(document, "not_dumped");
    for (unsigned left = diagnosis->omissions; left; left &= left - 1)
        document_add_item(document, json_text(omission_name(left & -left)));
    document_begin_list(document, "faults");
    for (size_t i = 0; i < diagnosis->faults.list.count; i++)
        document_add_item(document, fault_record(output->program, diagnosis->faults.list.items[i]));
    document_begin_list(document, "groups");
    for (size_t i = 0; i < diagnosis->groups.count; i++)
        document_add_item(document, group_record(output->program, diagnosis->groups.items[i]));
    document_begin_list(document, "grids");
    for (size_t i = 0; i < diagnosis->absences.count; i++)
        document_add_item(document, absence_record(output->program, &diagnosis->absences.items[i]));
    document_begin_list(document, "next");
    for (size_t i = 0; i < diagnosis->advice_count; i++)
        document_add_item(document, json_text(diagnosis->advice[i]));
}
