// What the threads that are not at fault do, and which are missing.
#ifndef VIEW_HANG_GROUPS_H
#define VIEW_HANG_GROUPS_H

#include "analysis/diagnosis.h"
#include "view/output.h"

void put_groups(struct output *output, const struct diagnosis *diagnosis, bool full);
// The kernels, the groups and the missing threads of a core without a fault.
void put_hang(struct output *output, const struct diagnosis *diagnosis, bool full);

#endif
