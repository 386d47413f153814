#include "words/hang.h"
#include "words/frame.h"

static void add_activity(struct text *text, const struct group *group)
{
    if (group->activity == ACTIVITY_POLLING && group->polled_space != SPACE_GENERIC)
        text_printf(text, "polling %s memory", space_name(group->polled_space));
    else
        text_add(text, activity_phrase(group->activity));
}

void add_group_place(struct text *text, const struct group *group)
{
    const struct frame *frame = group_frame(group);
    add_activity(text, group);
    text_add(text, frame->place->function ? " in " : " at ");
    add_place(text, frame);
    if (frame != group->frames.items && group->frames.items[0].site->line)
        text_printf(text, ", inside %s", position_phrase(group->frames.items).text);
    if (group->caller_frame) {
        text_add(text, ", from ");
        add_place(text, &group->frames.items[group->caller_frame]);
    }
}
