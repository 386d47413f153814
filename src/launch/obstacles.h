// What keeps the driver from writing a core, by NVIDIA's manual and its driver's messages.
#ifndef LAUNCH_OBSTACLES_H
#define LAUNCH_OBSTACLES_H

#include "launch/spool.h"

// A sentence on the likeliest cause. `environment` is the process's, or empty when it is not known.
const char *likely_obstacle(const struct spool *spool, struct span environment);

#endif
