#include "analysis/advice.h"

#include "analysis/contents.h"
#include "core/notes.h"

struct advising {
    struct program *program;
    unsigned omissions;
    struct advice_list list;
};

static void advise(struct advising *advising, enum advice_kind kind, const char *setting)
{
    advising->list.items[advising->list.count++] =
        (struct advice){kind, setting, core_host_record(advising->program->core) != NULL};
}

static void advise_on_build(struct advising *advising, const struct switches *switches, struct frames frames)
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
        advise(advising, ADVICE_LINES, switches->lines);
    if (has_code && !has_variables && switches->variables && (has_lines || switches->lines_may_not_apply))
        advise(advising, ADVICE_VARIABLES, switches->variables);
    if (has_lines && switches->source)
        advise(advising, ADVICE_KEEP_SOURCE, switches->source);
    if (lacks_memory && advising->program->core->coverage.origin == ORIGIN_SHRUNK)
        advise(advising, ADVICE_CORE_BEFORE_SHRINK, NULL);
    else if (lacks_memory && advising->omissions & (OMITTED_LOCAL | OMITTED_SHARED))
        advise(advising, ADVICE_DUMP_VARIABLES, NULL);
}

struct advice_list advice_on_fault(struct program *program, unsigned omissions, const struct fault *fault)
{
    struct advising advising = {program, omissions};
    const struct access *access = fault->access;
    const struct judged_address *address = access ? &access->lanes[access->focus].address : NULL;
    if (fault->kind == VERDICT_FAULT &&
        (!fault->focus.warp || !fault->error || (access && access->confidence == CONFIDENCE_STALE)))
        advise(&advising, ADVICE_STOP_AT_ACCESS, NULL);
    else if (address && address->resolved.space == SPACE_GLOBAL && !address->flaws && !fault->bad_index &&
             omissions & OMITTED_GLOBAL && !core_recording(program->core))
        advise(&advising, ADVICE_ALLOCATION_BOUNDS, NULL);
    const struct compiler_entry *compiler =
        fault->focus.warp || !fault->error ? fault->arguments.compiler : place_compiler(fault->error);
    if (compiler)
        advise_on_build(&advising, &compiler->switches,
                        fault->frames.count ? fault->frames : fault->location);
    if (fault->arguments.count && fault->arguments.items[0].state == NOT_DUMPED)
        advise(&advising, ADVICE_DUMP_ARGUMENTS, NULL);
    return advising.list;
}

struct advice_list advice_on_hang(struct program *program, unsigned omissions, const groups *list)
{
    struct advising advising = {program, omissions};
    bool is_hopeless = false, has_mbarrier = false;
    for (size_t i = 0; i < list->count; i++) {
        is_hopeless |= list->items[i]->is_first_hopeless;
        has_mbarrier |= list->items[i]->activity == ACTIVITY_MBARRIER;
    }
    if (!is_hopeless)
        advise(&advising, ADVICE_LATER_CORE, NULL);
    if (has_mbarrier && omissions & OMITTED_SHARED && program->core->coverage.origin != ORIGIN_SHRUNK)
        advise(&advising, ADVICE_DUMP_MBARRIERS, NULL);
    const struct group *largest = list->items[0];
    advise_on_build(&advising, &kernel_arguments(program, largest->grid).compiler->switches, largest->frames);
    return advising.list;
}
