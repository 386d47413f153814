// What this core lacks that would have helped, and the setting that supplies it.
#include "analysis/contents.h"
#include "analysis/diagnosis.h"
#include "core/notes.h"

#define FLAGS "CUDA_COREDUMP_GENERATION_FLAGS"

static void advise(struct diagnosis *diagnosis, const char *text)
{
    if (diagnosis->advice_count < MOST_ADVICE)
        diagnosis->advice[diagnosis->advice_count++] = text;
}

static void advise_on_build(struct diagnosis *diagnosis, struct frames frames)
{
    bool has_code = false, has_lines = false, has_variables = false, lacks_memory = false;
    for (size_t i = 0; i < frames.count; i++) {
        const struct frame *frame = &frames.items[i];
        has_code |= frame->place->function != NULL;
        has_lines |= frame->site->line != 0;
        has_variables |= frame->site->scope != NULL;
        for (size_t j = 0; j < frame->variable_count; j++)
            lacks_memory |= frame->variables[j].state == NOT_DUMPED;
    }
    if (has_code && !has_lines)
        advise(diagnosis, "for source lines, rebuild with -lineinfo and give that cubin to --symbols");
    else if (has_code && !has_variables)
        advise(diagnosis, "build with -G to see variables");
    if (lacks_memory && diagnosis->program->core->coverage.origin == ORIGIN_SHRUNK)
        advise(diagnosis, "for all variables, ask for the core that this one was shrunk from");
    else if (lacks_memory && diagnosis->omissions & (OMITTED_LOCAL | OMITTED_SHARED))
        advise(diagnosis,
               core_host_record(diagnosis->program->core)
                   ? "for all variables, give --full to cudbg-core run"
                   : "for all variables, take skip_local_memory and skip_shared_memory out of " FLAGS);
}

static void advise_on_fault(struct diagnosis *diagnosis, const struct fault *fault)
{
    const struct access *access = fault->access;
    const struct judged_address *address = access ? &access->lanes[access->focus].address : NULL;
    if (fault->kind == VERDICT_FAULT &&
        (!fault->focus.warp || !fault->error || (access && access->confidence == CONFIDENCE_STALE)))
        advise(diagnosis,
               "to stop at the access itself, run under compute-sanitizer --generate-coredump yes");
    else if (address && address->resolved.space == SPACE_GLOBAL && !address->flaws &&
             diagnosis->omissions & OMITTED_GLOBAL && !core_recording(diagnosis->program->core))
        advise(diagnosis,
               "for allocation bounds, use cudbg-core run, or take skip_global_memory out of " FLAGS);
    advise_on_build(diagnosis, fault->frames.count ? fault->frames : fault->location);
    if (fault->arguments.count && fault->arguments.items[0].state == NOT_DUMPED)
        advise(diagnosis,
               core_host_record(diagnosis->program->core)
                   ? "for kernel arguments, give --full to cudbg-core run"
                   : "for kernel arguments, take skip_constbank_memory and skip_global_memory out of " FLAGS);
}

void diagnosis_add_advice(struct diagnosis *diagnosis)
{
    if (diagnosis->faults.list.count) {
        advise_on_fault(diagnosis, diagnosis->faults.list.items[0]);
    } else if (diagnosis->groups.count) {
        advise(diagnosis,
               "one core cannot tell stuck from slow; compare it with one that is triggered later");
        advise_on_build(diagnosis, diagnosis->groups.items[0]->frames);
    }
}
