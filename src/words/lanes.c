#include "words/lanes.h"

enum { LANES = 32, FEWEST_IN_PATTERN = 4 };

// The distance from each lane to the next, or 0 unless it is always the same.
static unsigned step_of(uint32_t lanes)
{
    unsigned first = (unsigned)__builtin_ctz(lanes),
             step = (unsigned)__builtin_ctz(lanes & (lanes - 1)) - first;
    for (unsigned lane = first; lanes; lane += step, lanes &= lanes - 1)
        if ((unsigned)__builtin_ctz(lanes) != lane)
            return 0;
    return step;
}

static void add_steps(struct text *text, uint32_t lanes, unsigned step)
{
    unsigned first = (unsigned)__builtin_ctz(lanes), last = LANES - 1 - (unsigned)__builtin_clz(lanes);
    bool fills_warp = first < step && last + step >= LANES;
    if (step == 2)
        text_add(text, first % 2 ? "odd lanes" : "even lanes");
    else
        text_printf(text, "every %u%s lane", step, step == 3 ? "rd" : "th");
    if (step > 2 || !fills_warp)
        text_printf(text, " from %u", first);
    if (!fills_warp)
        text_printf(text, " to %u", last);
}

void add_lanes(struct text *text, uint32_t lanes)
{
    int count = __builtin_popcount(lanes);
    unsigned step = count >= FEWEST_IN_PATTERN ? step_of(lanes) : 0;
    if (count == LANES) {
        text_add(text, "all lanes");
    } else if (step > 1) {
        add_steps(text, lanes, step);
    } else if (step == 0 && LANES - count < FEWEST_IN_PATTERN) {
        text_add(text, "all lanes but ");
        text_add_ranges(text, (uint32_t)~lanes);
    } else {
        text_add(text, count == 1 ? "lane " : "lanes ");
        text_add_ranges(text, lanes);
    }
}
