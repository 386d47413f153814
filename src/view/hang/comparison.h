// Two cores side by side.
#ifndef VIEW_HANG_COMPARISON_H
#define VIEW_HANG_COMPARISON_H

#include "analysis/hang/comparison.h"
#include "view/output.h"

void comparison_text(struct output *output, const struct comparison *comparison);

#endif
