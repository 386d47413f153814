#include "words/hang.h"
#include "words/frame.h"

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
        [ACTIVITY_TENSOR_MEMORY] = "waiting for tensor memory",
        [ACTIVITY_DRIVER_CALL] = "in a driver call",
        [ACTIVITY_DIVERGED] = "diverged from their warp",
    };
    if (group->activity == ACTIVITY_POLLING && group->polled_space != SPACE_GENERIC)
        text_printf(text, "polling %s memory", space_name(group->polled_space));
    else
        text_add(text, phrases[group->activity]);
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

void add_wait(struct text *text, const struct group *group, const struct wait *wait)
{
    if (group_waits(group) && wait->address.is_known)
        text_printf(text, "waits for *0x%" PRIx64, wait->address.value);
}
