#include "words/access.h"

void add_access_reason(struct text *text, const struct access *access)
{
    static const char *const plain[] = {
        [GROUNDS_CONSTANT] = "it is a constant",
        [GROUNDS_UNTOUCHED] = "not written since the fault",
        [GROUNDS_FIRST_ROUND] = "not written since the fault, and no earlier round of its loop had another",
        [GROUNDS_RECOMPUTED] = "worked out from the values that are left",
        [GROUNDS_LOOP] = "unless the warp went round its loop again, and we cannot tell what that writes",
        [GROUNDS_LATEST_ROUND] = "worked out, unless the warp went round its loop again",
        [GROUNDS_FIRST_ARRIVAL] = "worked out, if the warp came straight to its stop",
        [GROUNDS_RERUN] = "the last one before its stop, in a run of the thread from its start",
        [GROUNDS_CALLED_AGAIN] = "unless its function returned and was called again",
        [GROUNDS_MEMORY] = "worked out from memory, unless that has changed since",
        [GROUNDS_NO_PATH] = "we cannot tell what ran between the fault and where the warp stopped",
        [GROUNDS_NOT_DUMPED] = "its registers are not in this core",
        [GROUNDS_NO_LANE] = "by the predicates, no lane ran this instruction",
    };
    const struct grounds *grounds = &access->grounds;
    const char *culprit = grounds->culprit ? grounds->culprit : "an unknown instruction";
    if (grounds->kind == GROUNDS_OWN_LOAD)
        text_printf(text, "only this load could have written %s", slot_name(grounds->slot).text);
    else if (grounds->kind == GROUNDS_LOOP && grounds->slot != SLOT_COUNT)
        text_printf(text, "unless the warp went round its loop again, which writes %s",
                    slot_name(grounds->slot).text);
    else if (grounds->kind == GROUNDS_WRITTEN)
        text_printf(text, "%s at +0x%" PRIx64 " may have written %s since the fault", culprit,
                    grounds->offset, slot_name(grounds->slot).text);
    else if (grounds->kind == GROUNDS_UNKNOWN_CODE)
        text_printf(text,
                    "%s at +0x%" PRIx64 " may have run since the fault, and we cannot tell what that wrote",
                    culprit, grounds->offset);
    else
        text_add(text, plain[grounds->kind]);
    if (access->has_rival)
        text_add(text, "; another address of this instruction may be the bad one");
}
