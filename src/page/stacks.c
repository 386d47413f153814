#include "page/stacks.h"

#include "analysis/code/library.h"

enum { LONGEST_CYCLE = 64, FEWEST_FOLDED = 24, FEWEST_TIMES = 4 };

struct repeat {
    size_t length, times;
};

static bool same_frame(const struct frame *a, const struct frame *b)
{
    return a->place == b->place && a->site == b->site;
}

// The shortest cycle that begins there and is worth folding, or else that one frame.
static struct repeat repeat_at(const struct frame *first, size_t count)
{
    for (size_t length = 1; length <= MIN(count / FEWEST_TIMES, (size_t)LONGEST_CYCLE); length++) {
        size_t end = length;
        while (end < count && same_frame(first + end, first + end - length))
            end++;
        if (end >= FEWEST_FOLDED && end / length >= FEWEST_TIMES)
            return (struct repeat){length, end / length};
    }
    return (struct repeat){1, 1};
}

json *page_stack_record(struct core_page *page, struct frames frames)
{
    json *record = json_record(), *list = json_list();
    for (size_t i = 0; i < frames.count;) {
        struct repeat repeat = repeat_at(&frames.items[i], frames.count - i);
        json *cycle = repeat.times > 1 ? json_list() : list;
        if (repeat.times > 1)
            json_append(cycle, json_count(repeat.times));
        for (size_t j = 0; j < repeat.length; j++)
            json_append(cycle, json_count(page_frame_number(page, &frames.items[i + j])));
        if (repeat.times > 1)
            json_append(list, cycle);
        i += repeat.length * repeat.times;
    }
    size_t own = first_user_frame(frames);
    json_set(record, "frames", list);
    json_set(record, "own", own < frames.count ? json_count(own) : NULL);
    return record;
}
