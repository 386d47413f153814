#include "json/inspect.h"

#include "analysis/contents.h"
#include "words/advice.h"
#include "words/headline.h"
#include "json/coverage.h"
#include "json/fault.h"
#include "json/hang.h"
#include "json/host.h"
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

void inspect_json(struct document *document, const struct diagnosis *diagnosis)
{

    struct text summary = {0};
    add_headline(&summary, diagnosis);
    document_add(document, "verdict", json_text(verdict_name(diagnosis->verdict)));
    document_add(document, "summary", json_take_text(&summary));
    document_add(document, "signature", signature_record(diagnosis->signature, SIGNATURE_VERSION));
    document_add(document, "origin", origin_record(document->program->core));
    coverage_json(document);
    document_add(document, "process", process_record(document->program->core));
    host_threads_json(document, diagnosis->host_core);
    document_add(document, "pending_calls", pending_calls_record(document->program));
    document_add(document, "threads", json_count(diagnosis->census.threads));
    document_add(document, "waiting_threads", json_count(waiting_threads(&diagnosis->groups)));
    document_begin_list(document, "not_dumped");
    for (unsigned left = diagnosis->omissions; left; left &= left - 1)
        document_add_item(document, json_text(omission_name(left & -left)));
    document_begin_list(document, "faults");
    for (size_t i = 0; i < diagnosis->faults.list.count; i++)
        document_add_item(document, fault_record(document->program, diagnosis->faults.list.items[i]));
    document_begin_list(document, "groups");
    for (size_t i = 0; i < diagnosis->groups.count; i++)
        document_add_item(document, group_record(document->program, diagnosis->groups.items[i]));
    document_begin_list(document, "grids");
    for (size_t i = 0; i < diagnosis->absences.count; i++)
        document_add_item(document, absence_record(document->program, &diagnosis->absences.items[i]));
    document_begin_list(document, "next");
    for (size_t i = 0; i < diagnosis->advice.count; i++) {
        struct text text = {0};
        add_advice(&text, &diagnosis->advice.items[i]);
        document_add_item(document, json_take_text(&text));
    }
}

void verdict_json(struct document *document, const struct diagnosis *diagnosis, const char *path)
{
    struct text headline = {0};
    add_headline(&headline, diagnosis);
    document_add(document, "path", json_text(path));
    document_add(document, "verdict", json_text(verdict_name(diagnosis->verdict)));
    document_add(document, "summary", json_take_text(&headline));
    document_add(document, "process", process_record(document->program->core));
}
