#include "view/detail.h"

#include "base/util.h"

struct detail first_detail(bool is_full)
{
    struct detail detail = {is_full,
                            {[PART_FRAMES] = 12,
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
    for (size_t i = 0; is_full && i < PART_COUNT; i++)
        detail.most[i] = SIZE_MAX;
    return detail;
}

bool cut_detail(struct detail *detail)
{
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
        {PART_OTHER_GROUPS, 0},
        {PART_ARGUMENTS, 0},
        {PART_FORMULA_LINES, 1},
        {PART_NOTES, 1},
        {PART_OTHER_FAULTS, 0},
        {PART_WAITS, 2},
        {PART_GRIDS, 1},
        {PART_WAITS, 1},
    };
    if (detail->is_full || detail->cuts == COUNT_OF(cuts))
        return false;
    detail->most[cuts[detail->cuts].part] = cuts[detail->cuts].most;
    detail->cuts++;
    return true;
}
