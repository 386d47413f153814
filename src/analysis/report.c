#include "analysis/report.h"

#include "analysis/contents.h"

failure *report_make(struct program *program, struct report *report)
{
    struct core *core = program->core;
    report->program = program;
    report->omissions = core_omissions(core);
    failure *error = census_take(core, &report->census);
    if (!error)
        error = faults_find(program, &report->census, &report->faults);
    if (!error && !(report->cohort_groups =
                        heap_alloc(report->census.cohorts.count + 1, sizeof *report->cohort_groups)))
        error = fail_memory();
    if (!error)
        error = groups_find(program, &report->census, report->faults.cohort_faulted, &report->groups,
                            report->cohort_groups);
    if (!error)
        error = absences_find(core, &report->census, &report->absences);
    if (error)
        return error;
    for (size_t i = 0; i < report->faults.list.count; i++)
        fault_explain(program, report->faults.list.items[i]);
    report->verdict = report->faults.list.count                      ? report->faults.list.items[0]->kind
                      : core->threads_lost || program->damage->count ? VERDICT_UNKNOWN
                                                                     : VERDICT_NO_FAULT;
    if (report->faults.list.count)
        report->signature = report->faults.list.items[0]->signature;
    else if (report->verdict == VERDICT_NO_FAULT)
        report->signature = hang_signature(program, &report->groups);
    report_add_advice(report);
    return unless_out_of_memory(NULL);
}

void report_free(struct report *report)
{
    absences_free(&report->absences);
    free(report->cohort_groups);
    free(report->groups.items);
    faults_free(&report->faults);
    census_free(&report->census);
}
