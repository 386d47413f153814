// Who is at a barrier, where the others are, and whether it can still open.
#ifndef ANALYSIS_HANG_ATTENDANCE_H
#define ANALYSIS_HANG_ATTENDANCE_H

#include "analysis/hang/groups.h"

// Completes the waits of the groups that are at barriers. `membership` is by cohort.
void attendance_take(struct program *program, const struct census *census, const groups *list,
                     const struct group *const *membership);

#endif
