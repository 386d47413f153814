// Whether the faults of all jobs together point at one GPU.
#include "base/phrase.h"
#include "triage/triage.h"

static bool share_a_gpu(const struct core_record *a, const struct core_record *b)
{
    return a->gpu_pci && same_text(a->gpu_pci, b->gpu_pci) && same_text(a->host, b->host) &&
           (a->host || same_text(a->node, b->node));
}

// Whether a job with such a fault could have had it on another GPU. One that is only visible is no evidence.
static bool used_other_gpus(const struct job_cores *job, const struct core_record *fault)
{
    bool has_fault = false, has_others = false;
    for (size_t i = 0; i < job->members.count; i++) {
        const struct core_record *record = job->members.items[i];
        has_fault |= may_be_hardware(record);
        has_others |= record->gpu_pci && !share_a_gpu(record, fault);
    }
    return has_fault && has_others;
}

static bool are_unrelated(const struct core_record *a, const struct core_record *b)
{
    struct text left = {0}, right = {0};
    add_stable_names(&left, a->kernel ? a->kernel : "");
    add_stable_names(&right, b->kernel ? b->kernel : "");
    bool differ = left.length && right.length && !same_text(left.bytes, right.bytes);
    text_free(&left);
    text_free(&right);
    return differ;
}

bool triage_find_bad_gpu(struct triage *triage)
{
    if (triage->faulted < 2)
        return false;
    const struct core_record *first = NULL, *end = triage->records.items + triage->records.count;
    bool has_unrelated = false, has_other_gpus = false;
    size_t count = 0;
    for (const struct core_record *record = triage->records.items; record < end; record++)
        if (may_be_hardware(record)) {
            first = first ? first : record;
            if (!share_a_gpu(record, first))
                return false;
            has_unrelated = has_unrelated || are_unrelated(record, first);
            count++;
        }
    for (size_t i = 0; has_unrelated && i < triage->jobs.count; i++)
        has_other_gpus |= used_other_gpus(&triage->jobs.items[i], first);
    if (!has_other_gpus)
        return false;
    const char *reason = arena_printf(
        &triage->arena, "%s in different kernels sit on one physical GPU, of several in use%s",
        counted(count, "fault").text, first->host ? "" : ", if these cores are from one machine");
    for (size_t i = 0; i < triage->jobs.count; i++)
        for (size_t j = 0; j < triage->jobs.items[i].members.count; j++)
            if (may_be_hardware(triage->jobs.items[i].members.items[j]))
                triage_accuse(triage, (struct suspect){triage->jobs.items[i].members.items[j],
                                                       SUSPECT_SAME_GPU, reason, i});
    return true;
}
