// The sentences that text and JSON reports share.
#include "analysis/library.h"
#include "core/exception.h"
#include "view/frame_text.h"
#include "view/inspect.h"

#include <time.h>

static void add_access(struct text *text, const struct memory_operand *operand, enum space space)
{
    static const char *const verbs[] = {"read from", "write to", "atomic on"};
    text_printf(text, ": %u-byte %s ", operand->size, verbs[operand->kind]);
    if (space == SPACE_GENERIC)
        text_add(text, "a generic address");
    else
        text_printf(text, "%s memory", space_name(space));
}

static enum space space_reached(const struct access *access)
{
    bool resolves = access->operand.space == SPACE_GENERIC && access->confidence != CONFIDENCE_STALE &&
                    !access->lanes[access->focus].address.is_unplaced;
    return resolves ? access->lanes[access->focus].address.resolved.space : access->operand.space;
}

void add_fault_headline(struct text *text, const struct fault *fault)
{
    if (fault->kind == VERDICT_TRAP) {
        text_add(text, "Trap");
    } else if (fault->kind == VERDICT_ASSERT) {
        text_add(text, "Assertion failed");
    } else {
        text_add(text, exception_info(fault->code)->name);
        if (fault->code && exception_info(fault->code) == exception_info(0))
            text_printf(text, " %" PRIu32, fault->code);
        if (fault->access)
            add_access(text, &fault->access->operand, space_reached(fault->access));
        else if (fault->is_decoded && exception_info(fault->code)->about_address &&
                 fault->instruction.access_count == 1)
            add_access(text, fault->instruction.accesses, fault->instruction.accesses->space);
        else if (fault->is_decoded && fault->instruction.name)
            text_printf(text, ": %s instruction", family_name(fault->instruction.family));
    }
    if (fault->kernel)
        text_printf(text, " in %s", fault->label.title);
    if (fault->assertion.text)
        text_printf(text, ": %s", fault->assertion.text);
}

static void add_activity(struct text *text, const struct group *group)
{
    static const char *const phrases[ACTIVITY_COUNT] = {
        [ACTIVITY_RUNNING] = "running",
        [ACTIVITY_POLLING] = "polling memory",
        [ACTIVITY_BLOCK_BARRIER] = "waiting at a block barrier",
        [ACTIVITY_CLUSTER_BARRIER] = "waiting at a cluster barrier",
        [ACTIVITY_GRID_BARRIER] = "waiting at a grid barrier",
        [ACTIVITY_MBARRIER] = "waiting on an mbarrier",
        [ACTIVITY_WARP_BARRIER] = "waiting at a warp barrier",
        [ACTIVITY_DRIVER_CALL] = "in a driver call",
        [ACTIVITY_DIVERGED] = "diverged from their warp",
    };
    if (group->activity == ACTIVITY_POLLING && group->polled_space != SPACE_GENERIC)
        text_printf(text, "polling %s memory", space_name(group->polled_space));
    else
        text_add(text, phrases[group->activity]);
}

const struct frame *group_frame(const struct group *group)
{
    size_t user = first_user_frame(group->frames);
    if (user == group->frames.count)
        for (user = 0; user + 1 < group->frames.count && !group->frames.items[user].place->function;)
            user++;
    return &group->frames.items[user];
}

const struct frame *fault_frame(const struct fault *fault)
{
    struct frames frames = fault->location.count ? fault->location : fault->frames;
    return frames.count ? &frames.items[first_user_frame(frames) % frames.count] : NULL;
}

void add_group_place(struct text *text, const struct group *group)
{
    const struct frame *frame = group_frame(group);
    add_activity(text, group);
    text_add(text, frame->place->function ? " in " : " at ");
    add_place(text, frame);
    if (frame != group->frames.items && group->frames.items[0].site->line)
        text_printf(text, ", inside %s", position_phrase(group->frames.items).text);
}

void add_headline(struct text *text, const struct report *report)
{
    const struct core *core = report->program->core;
    bool has_all = core_has_all_threads(core);
    if (report->faults.list.count) {
        add_fault_headline(text, report->faults.list.items[0]);
        return;
    }
    if (report->verdict == VERDICT_UNKNOWN) {
        text_add(text, !core->threads_lost ? "Unknown: no fault was found, but the core is damaged"
                       : report->census.threads
                           ? "Unknown: no fault among the threads that could be read, but some could not"
                           : "Unknown: no thread can be read");
        return;
    }
    if (report->groups.count == 0) {
        text_add(text,
                 has_all ? "No fault, and no thread was running" : "No fault, and no thread is in this core");
        return;
    }
    uint64_t waiting = 0;
    for (size_t i = 0; i < report->groups.count; i++)
        waiting +=
            report->groups.items[i]->activity == ACTIVITY_RUNNING ? 0 : report->groups.items[i]->threads;
    if (has_all)
        text_printf(text, "No fault: %s in ", counted(report->census.threads, "thread").text);
    else if (core->coverage.original_threads)
        text_printf(text, "No fault: this core has %s of %s, in ", count_phrase(report->census.threads).text,
                    counted(core->coverage.original_threads, "thread").text);
    else
        text_printf(text, "No fault: this core has only %s, in ",
                    counted(report->census.threads, "thread").text);
    if (report->absences.count == 1)
        text_add(text, report->groups.items[0]->label.title);
    else
        text_add_counted(text, report->absences.count, "grid");
    if (waiting == report->census.threads)
        text_add(text, has_all ? ", and all seem to be waiting" : ", and those seem to be waiting");
    else if (waiting)
        text_printf(text, ", of which %s seem to be waiting", count_phrase(waiting).text);
}

struct phrase dump_time(const struct core *core, bool for_programs)
{
    struct phrase phrase = {""};
    time_t seconds = core->metadata.time;
    struct tm parts;
    if (seconds && gmtime_r(&seconds, &parts))
        strftime(phrase.text, sizeof phrase.text, for_programs ? "%FT%TZ" : "%F %T UTC", &parts);
    return phrase;
}
