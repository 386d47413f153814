#include "words/wait.h"
#include "words/frame.h"

#include <stdio.h>

enum { MOST_ABSENTEES = 3 };

const char *activity_phrase(enum activity activity)
{
    static const char *const phrases[ACTIVITY_COUNT] = {
        [ACTIVITY_RUNNING] = "running",
        [ACTIVITY_POLLING] = "polling memory",
        [ACTIVITY_BLOCK_BARRIER] = "waiting at a block barrier",
        [ACTIVITY_CLUSTER_BARRIER] = "waiting at a cluster barrier",
        [ACTIVITY_GRID_BARRIER] = "waiting at a grid barrier",
        [ACTIVITY_MBARRIER] = "waiting on an mbarrier",
        [ACTIVITY_WARP_BARRIER] = "waiting at a warp barrier",
        [ACTIVITY_TENSOR_MEMORY] = "waiting for tensor memory",
        [ACTIVITY_DRIVER_CALL] = "in a driver call",
        [ACTIVITY_DIVERGED] = "diverged from their warp",
    };
    return phrases[activity];
}

const char *relation_sign(enum modifier relation)
{
    static const char *const signs[] = {NULL, "<", "==", "<=", ">", "!=", ">="};
    return relation < COUNT_OF(signs) ? signs[relation] : NULL;
}

struct phrase awaited_phrase(const struct awaited_value *value, uint64_t word)
{
    struct phrase phrase;
    float real;
    memcpy(&real, &word, sizeof real);
    if (value->is_float)
        snprintf(phrase.text, sizeof phrase.text, "%.9g", real);
    else
        snprintf(phrase.text, sizeof phrase.text, value->is_signed ? "%" PRId64 : "%" PRIu64, word);
    return phrase;
}

// Masked words and sentinels are patterns of bits.
static struct phrase shown_word(const struct awaited_value *value, uint64_t word)
{
    struct phrase phrase = awaited_phrase(value, word);
    bool is_sentinel = value->relation == MODIFIER_NE && value->wanted.value > INT32_MAX;
    if (!value->is_float && word > 9 && (value->mask || is_sentinel))
        snprintf(phrase.text, sizeof phrase.text, "%#" PRIx64, word);
    return phrase;
}

static void add_word(struct text *text, const struct wait *wait)
{
    if (wait->address.is_known)
        text_printf(text, "*0x%" PRIx64, wait->address.value + wait->value.offset);
    else
        text_add(text, "word");
}

static void add_poll(struct text *text, const struct wait *wait)
{
    const struct awaited_value *value = &wait->value;
    if (wait->sweeps) {
        text_add(text, "polls an array, word by word");
        if (wait->address.is_known)
            text_printf(text, ", and is at 0x%" PRIx64, wait->address.value);
    } else if (value->wanted.is_known) {
        text_add(text, wait->address.is_known ? "waits for " : "waits at an unknown address for ");
        text_add(text, value->mask ? "(" : "");
        add_word(text, wait);
        if (value->mask)
            text_printf(text, " & %#" PRIx64 ")", value->mask);
        if (value->addend)
            text_printf(text, " %c %" PRIu64, value->addend < 0 ? '-' : '+',
                        value->addend < 0 ? -(uint64_t)value->addend : (uint64_t)value->addend);
        text_printf(text, " %s %s", relation_sign(value->relation),
                    shown_word(value, value->wanted.value).text);
    } else if (wait->address.is_known) {
        text_add(text, "polls ");
        add_word(text, wait);
    } else if (value->seen.is_known) {
        text_add(text, "polls an unknown address");
    } else {
        return;
    }
    if (value->seen.is_known)
        text_printf(text, ", last saw %s%s", shown_word(value, value->seen.value).text,
                    value->is_met ? ", which is enough" : "");
    if (wait->loads > 1)
        text_printf(text, " (one of %u loads that the loop polls)", wait->loads);
}

static void add_mbarrier(struct text *text, const struct wait *wait)
{
    const struct mbarrier_state *state = &wait->mbarrier;
    if (!wait->address.is_known && !wait->parity.is_known)
        return;
    text_add(text, "waits for ");
    if (wait->parity.is_known)
        text_printf(text, "the end of a phase with parity %" PRIu64 " of ", wait->parity.value);
    if (wait->address.is_known)
        text_printf(text, "the mbarrier at shared 0x%" PRIx64, wait->address.value);
    else
        text_add(text, "an mbarrier whose address is not known");
    if (state->is_known)
        text_printf(text, "; %" PRIu32 " of its %s pending%s", state->pending,
                    counted(state->expected, "arrival").text,
                    state->has_bytes ? ", and probably bytes too" : "");
}

static void add_absentees(struct text *text, const struct attendance *attendance)
{
    uint32_t left = attendance->elsewhere;
    for (size_t i = 0; i < MIN(attendance->absentee_count, MOST_ABSENTEES); i++) {
        const struct absentees *some = &attendance->absentees[i];
        text_printf(text, ", %s %s", count_phrase(some->threads).text,
                    some->group ? activity_phrase(some->group->activity) : "at fault");
        if (some->group)
            text_printf(text, " at %s", position_phrase(group_frame(some->group)).text);
        left -= some->threads;
    }
    if (left)
        text_printf(text, ", %s elsewhere", count_phrase(left).text);
}

static void add_barrier(struct text *text, const struct wait *wait)
{
    const struct attendance *attendance = &wait->attendance;
    text_printf(text, "waits at barrier %" PRIu64, wait->barrier.value);
    if (wait->expected.is_known)
        text_printf(text, " for %s%s", wait->counts_all ? "all " : "",
                    counted(wait->expected.value, "thread").text);
    if (!attendance->is_known)
        return;
    text_printf(text, "; block " XYZ_FORMAT " has %s there", XYZ(wait->thread.warp->block->row.index),
                count_phrase(attendance->arrived).text);
    if (attendance->exited)
        text_printf(text, ", %s exited%s", count_phrase(attendance->exited).text,
                    wait->counts_all ? " (which it does not wait for)" : "");
    add_absentees(text, attendance);
}

void add_wait(struct text *text, const struct group *group, const struct wait *wait)
{
    if (wait->holder)
        text_printf(text, "waits with thread " XYZ_FORMAT ", which ", XYZ(wait->holder->thread.thread));
    if (group->activity == ACTIVITY_POLLING)
        add_poll(text, wait->holder ? wait->holder : wait);
    else if (group->activity == ACTIVITY_MBARRIER)
        add_mbarrier(text, wait);
    else if (wait->barrier.is_known)
        add_barrier(text, wait);
}

void add_conclusion(struct text *text, const struct wait *wait)
{
    const struct attendance *attendance = &wait->attendance;
    uint64_t left = attendance->arrived + attendance->elsewhere, all = left + attendance->exited;
    switch (attendance->conclusion) {
    case CONCLUSION_NONE:
        break;
    case CONCLUSION_TOO_FEW:
        text_printf(text, "barrier %" PRIu64 " counts %s, ", wait->barrier.value,
                    counted(wait->expected.value, "thread").text);
        if (wait->expected.value > all)
            text_printf(text, "and the block has only %s", count_phrase(all).text);
        else if (wait->expected.value == all)
            text_printf(text, "and %s of them have exited", count_phrase(attendance->exited).text);
        else
            text_printf(text, "and %s of the block's %s have exited", count_phrase(attendance->exited).text,
                        count_phrase(all).text);
        text_add(text, ": it can never open");
        break;
    case CONCLUSION_DEADLOCK:
        text_add(text,
                 "every thread of the block is at a barrier, and none of those is full: they can never open");
        break;
    case CONCLUSION_SPLIT_WARP:
        text_printf(text, "its warp is split between two barriers: other lanes wait at %s",
                    position_phrase(group_frame(attendance->other_part)).text);
        break;
    }
}
