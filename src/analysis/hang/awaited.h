// Reads from a thread's registers what it waits for.
#ifndef ANALYSIS_HANG_AWAITED_H
#define ANALYSIS_HANG_AWAITED_H

#include "analysis/hang/stance.h"

// For the cohort's first thread. What cannot be known is left as it is.
void awaited_read(struct program *program, const struct stance *stance, const struct cohort *cohort,
                  struct wait *wait);

#endif
