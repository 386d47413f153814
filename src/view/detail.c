#include "view/detail.h"

#include "base/util.h"

static const struct detail usual = {.most = {[PART_FRAMES] = 12,
                                             [PART_FRAMES_WITH_VARIABLES] = 6,
                                             [PART_KEY_VARIABLE_LINES] = 3,
                                             [PART_OTHER_VARIABLE_LINES] = 2,
                                             [PART_FORMULA_LINES] = 3,
                                             [PART_NOTES] = 6,
                                             [PART_ARGUMENTS] = 7,
                                             [PART_FIELDS] = 6,
                                             [PART_MEANING] = 1,
                                             [PART_USUAL_CAUSES] = 1,
                                             [PART_OTHER_FAULTS] = 3,
                                             [PART_WAITS] = SIZE_MAX,
                                             [PART_WAITS_WITH_SOURCE] = 3,
                                             [PART_GRIDS] = 3,
                                             [PART_OTHER_GROUPS] = 1,
                                             [PART_EXITED_PATTERNS] = 2,
                                             [PART_ADVICE] = 4}};

// What says the least comes first.
static const struct {
    enum part part;
    size_t most;
} cuts[] = {
    {PART_USUAL_CAUSES, 0},
    {PART_WAITS_WITH_SOURCE, 1},
    {PART_EXITED_PATTERNS, 1},
    {PART_WAITS, 6},
    {PART_WAITS, 5},
    {PART_WAITS, 4},
    {PART_WAITS, 3},
    {PART_OTHER_VARIABLE_LINES, 1},
    {PART_FRAMES, 8},
    {PART_MEANING, 0},
    {PART_KEY_VARIABLE_LINES, 2},
    {PART_OTHER_GROUPS, 0},
    {PART_FRAMES_WITH_VARIABLES, 4},
    {PART_FIELDS, 3},
    {PART_FORMULA_LINES, 2},
    {PART_NOTES, 4},
    {PART_FRAMES, 5},
    {PART_ARGUMENTS, 4},
    {PART_OTHER_FAULTS, 1},
    {PART_ADVICE, 1},
    {PART_KEY_VARIABLE_LINES, 1},
    {PART_NOTES, 2},
    {PART_ARGUMENTS, 2},
    {PART_FRAMES_WITH_VARIABLES, 2},
    {PART_FRAMES, 2},
    {PART_ARGUMENTS, 0},
    {PART_FORMULA_LINES, 1},
    {PART_NOTES, 1},
    {PART_OTHER_FAULTS, 0},
    {PART_WAITS, 2},
    {PART_GRIDS, 1},
    {PART_WAITS, 1},
    {PART_ADVICE, 0},
};

_Static_assert(COUNT_OF(cuts) <= 64, "a set of cuts has a bit for each");

struct detail full_detail(void)
{
    struct detail detail = {.is_full = true};
    for (size_t i = 0; i < PART_COUNT; i++)
        detail.most[i] = SIZE_MAX;
    return detail;
}

static struct detail after_cuts(uint64_t made)
{
    struct detail detail = usual;
    for (size_t i = 0; i < COUNT_OF(cuts); i++)
        if (made >> i & 1)
            detail.most[cuts[i].part] = cuts[i].most;
    return detail;
}

struct detail fitting_detail(bool (*fits)(const void *context, struct detail detail), const void *context)
{
    uint64_t made = 0;
    size_t count = 0;
    for (; !fits(context, after_cuts(made)); count++) {
        if (count == COUNT_OF(cuts))
            return after_cuts(made);
        made |= UINT64_C(1) << count;
    }
    // The last cut may have freed many lines, so earlier ones are taken back where they are not needed.
    for (size_t i = count ? count - 1 : 0; i-- > 0;)
        if (fits(context, after_cuts(made & ~(UINT64_C(1) << i))))
            made &= ~(UINT64_C(1) << i);
    return after_cuts(made);
}
