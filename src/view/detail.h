// How much of each part the crash report shows, so that the whole fits one screen.
#ifndef VIEW_DETAIL_H
#define VIEW_DETAIL_H

#include <stdbool.h>
#include <stddef.h>

enum part {
    PART_FRAMES,
    PART_FRAMES_WITH_VARIABLES,
    PART_KEY_VARIABLE_LINES, // of the innermost frame, and of the user's own
    PART_OTHER_VARIABLE_LINES,
    PART_FORMULA_LINES,
    PART_NOTES, // below a formula
    PART_ARGUMENTS,
    PART_FIELDS, // of one argument
    PART_MEANING,
    PART_USUAL_CAUSES,
    PART_OTHER_FAULTS,
    PART_OTHER_GROUPS, // beside a fault: all that are prominent, or none
    PART_ADVICE,
    PART_WAITS, // groups of a hang, besides the smallest and those with a conclusion
    PART_WAITS_WITH_SOURCE,
    PART_GRIDS,
    PART_EXITED_PATTERNS,
    PART_COUNT
};

struct detail {
    bool is_full;
    size_t most[PART_COUNT];
};

struct detail full_detail(void);
// The most that fits, or the least if nothing does.
struct detail fitting_detail(bool (*fits)(const void *context, struct detail detail), const void *context);

#endif
