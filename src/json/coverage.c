#include "json/coverage.h"

#include "analysis/contents.h"
#include "eval/program.h"

void coverage_json(struct document *document)
{
    const struct core *core = document->program->core;
    const struct coverage *coverage = &core->coverage;
    json *record = json_record(), *gaps = json_list();
    json_set(record, "origin", json_text(origin_name(core)));
    json_set(record, "all_threads", json_flag(core_has_all_threads(core)));
    json_set(record, "all_memory", json_flag(core_has_all_memory(core)));
    json_set(record, "original_threads",
             coverage->original_threads ? json_count(coverage->original_threads) : NULL);
    for (size_t i = 0; i < coverage->gaps.count; i++) {
        json *gap = json_record();
        json_set(gap, "what", json_text(coverage->gaps.items[i].what));
        json_set(gap, "count", json_count(coverage->gaps.items[i].count));
        json_set(gap, "why", json_text(coverage->gaps.items[i].why));
        json_append(gaps, gap);
    }
    json_set(record, "gaps", gaps);
    document_add(document, "coverage", record);
}
