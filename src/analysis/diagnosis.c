#include "analysis/diagnosis.h"

#include "analysis/contents.h"
#include "analysis/hang/attendance.h"

failure *diagnose(struct program *program, struct diagnosis *diagnosis)
{
    struct core *core = program->core;
    diagnosis->program = program;
    diagnosis->omissions = core_omissions(core);
    failure *error = census_take(core, &diagnosis->census);
    if (!error)
        error = faults_find(program, &diagnosis->census, &diagnosis->faults);
    if (!error && !(diagnosis->cohort_groups =
                        heap_alloc(diagnosis->census.cohorts.count + 1, sizeof *diagnosis->cohort_groups)))
        error = fail_memory();
    if (!error)
        error = groups_find(program, &diagnosis->census, diagnosis->faults.cohort_faulted, &diagnosis->groups,
                            diagnosis->cohort_groups);
    if (!error)
        error = absences_find(core, &diagnosis->census, &diagnosis->absences);
    if (error)
        return error;
    attendance_take(program, &diagnosis->census, &diagnosis->groups, diagnosis->cohort_groups);
    for (size_t i = 0; i < diagnosis->faults.list.count; i++)
        fault_explain(program, diagnosis->faults.list.items[i]);
    diagnosis->verdict = diagnosis->faults.list.count ? diagnosis->faults.list.items[0]->kind
                         : core->threads_lost || program->damage->count ? VERDICT_UNKNOWN
                                                                        : VERDICT_NO_FAULT;
    if (diagnosis->faults.list.count)
        diagnosis->signature = diagnosis->faults.list.items[0]->signature;
    else if (diagnosis->verdict == VERDICT_NO_FAULT)
        diagnosis->signature = hang_signature(program, &diagnosis->groups);
    if (diagnosis->faults.list.count) {
        diagnosis->device = diagnosis->faults.list.items[0]->sm->device;
        diagnosis->advice = advice_on_fault(program, diagnosis->omissions, diagnosis->faults.list.items[0]);
    } else if (diagnosis->groups.count) {
        diagnosis->device = diagnosis->groups.items[0]->grid->device;
        diagnosis->advice = advice_on_hang(program, diagnosis->omissions, &diagnosis->groups);
    }
    return unless_out_of_memory(NULL);
}

void diagnosis_free(struct diagnosis *diagnosis)
{
    absences_free(&diagnosis->absences);
    free(diagnosis->cohort_groups);
    free(diagnosis->groups.items);
    faults_free(&diagnosis->faults);
    census_free(&diagnosis->census);
}
