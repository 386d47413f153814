// What two cores show side by side.
#ifndef WORDS_COMPARISON_H
#define WORDS_COMPARISON_H

#include "analysis/hang/comparison.h"
#include "base/text.h"

// "partly_stuck"
const char *outcome_name(enum outcome outcome);
// "values"
const char *movement_name(enum movement movement);
void add_outcome(struct text *text, const struct comparison *comparison);
// What has become of a group's threads: "all 32 wait for other values: wanted 8, then 12".
void add_change(struct text *text, const struct comparison *comparison, const struct group_change *change);

#endif
