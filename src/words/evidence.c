#include "words/evidence.h"

#include "base/phrase.h"

static const struct {
    const char *name, *suspicion;
} kinds[EVIDENCE_KINDS] = {
    [EVIDENCE_HOPELESS] = {"barrier_never_opens", "stuck at a barrier that can never open"},
    [EVIDENCE_STUCK] = {"stuck", "stuck locally"},
    [EVIDENCE_POLLS_ALONE] = {"polls_alone", "polling memory outside any collective"},
    [EVIDENCE_RUNNING] = {"running", "still running another kernel"},
    [EVIDENCE_IDLE] = {"idle", "running no kernel"},
    [EVIDENCE_OTHER_COLLECTIVE] = {"other_collective", "not in the same collective as"},
    [EVIDENCE_BEHIND] = {"behind", "waiting for an earlier step than"},
    [EVIDENCE_OTHER_LAUNCH] = {"other_launch", "launched another collective than"},
    [EVIDENCE_FEWER_LAUNCHES] = {"fewer_launches", "launched fewer collectives than"},
    [EVIDENCE_MORE_LAUNCHES] = {"more_launches", "launched more collectives than"},
    [EVIDENCE_UNLIKE] = {"unlike", "not like"},
};

const char *evidence_kind_name(enum evidence_kind kind)
{
    return kinds[kind].name;
}

static const char *verb_ending(const struct evidence *evidence)
{
    return evidence->others == 1 ? "s" : "";
}

void add_suspicion(struct text *text, const struct evidence *evidence)
{
    text_add(text, kinds[evidence->kind].suspicion);
    if (evidence->kind >= EVIDENCE_OTHER_COLLECTIVE)
        text_printf(text, " %s", counted(evidence->others, "other").text);
    else if (evidence->others)
        text_printf(text, ", while %s wait%s for a peer", counted(evidence->others, "other").text,
                    verb_ending(evidence));
}

void add_collective(struct text *text, const char *name, const char *type)
{
    text_add(text, name ? name : "??");
    if (type)
        text_printf(text, " on %s", type);
}

static void add_side(struct text *text, const char *before, const struct evidence_side *side,
                     const char *joint)
{
    text_add(text, before);
    add_collective(text, side->name, side->type);
    if (side->place)
        text_printf(text, "%s%s", joint, side->place);
}

static void add_others(struct text *text, const struct evidence *evidence, const char *verb, bool is_past)
{
    text_printf(text, "; %s %s%s", counted(evidence->others, "other").text, verb,
                is_past ? "" : verb_ending(evidence));
}

static void add_absence(struct text *text, const struct evidence *evidence)
{
    if (evidence->kind == EVIDENCE_IDLE)
        text_add(text, "its GPU is idle, so look at its host");
    else
        add_side(text, evidence->kind == EVIDENCE_STUCK ? "no thread runs in " : "in ", &evidence->own, ": ");
    if (evidence->others) {
        add_others(text, evidence, "poll", false);
        text_add(text, evidence->usual.name ? " in " : " in several collectives");
    }
    if (evidence->usual.name)
        add_collective(text, evidence->usual.name, evidence->usual.type);
}

static void add_step(struct text *text, const struct evidence *evidence)
{
    text_printf(text, "block %" PRIu64, evidence->block.value);
    add_side(text, " of ", &evidence->own, "");
    text_printf(text, " waits for step %" PRIu64, evidence->own.number.value);
    if (evidence->seen.present)
        text_printf(text, ", and last saw %" PRIu64, evidence->seen.value);
    add_others(text, evidence, "wait", false);
    text_printf(text, " for %" PRIu64 " or later", evidence->usual.number.value);
}

static void add_launch_counts(struct text *text, const struct evidence *evidence)
{
    bool are_fewer = evidence->kind == EVIDENCE_FEWER_LAUNCHES;
    const struct evidence_side *extra = are_fewer ? &evidence->usual : &evidence->own;
    text_printf(text, "it launched %s", counted(evidence->own.number.value, "collective").text);
    add_others(text, evidence, "launched", true);
    text_printf(text, " %s", count_phrase(evidence->usual.number.value).text);
    if (extra->name) {
        text_printf(text, "; %s launch %s", are_fewer ? "their" : "its",
                    count_phrase(evidence->launch.value).text);
        add_side(text, " was ", extra, " from ");
    }
}

void add_evidence(struct text *text, const struct evidence *evidence)
{
    switch (evidence->kind) {
    case EVIDENCE_OTHER_COLLECTIVE:
        text_printf(text, "the %s differs: it is", collective_part_name(evidence->part));
        add_side(text, " in ", &evidence->own, "");
        add_others(text, evidence, "are", true);
        add_side(text, " in ", &evidence->usual, "");
        break;
    case EVIDENCE_BEHIND:
        add_step(text, evidence);
        break;
    case EVIDENCE_OTHER_LAUNCH:
        text_printf(text, "its collective launch %s", count_phrase(evidence->launch.value).text);
        add_side(text, " was ", &evidence->own, " from ");
        add_others(text, evidence, "launched", true);
        add_side(text, " ", &evidence->usual, " from ");
        break;
    case EVIDENCE_FEWER_LAUNCHES:
    case EVIDENCE_MORE_LAUNCHES:
        add_launch_counts(text, evidence);
        break;
    case EVIDENCE_UNLIKE:
        text_add(text, evidence->own.place ? evidence->own.place : "idle");
        text_printf(text, ", unlike %s: %s", counted(evidence->others, "other").text,
                    evidence->usual.place ? evidence->usual.place : "idle");
        break;
    default:
        add_absence(text, evidence);
    }
}
