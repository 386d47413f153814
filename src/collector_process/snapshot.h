// One dump of a suspended process into the spool.
#ifndef COLLECTOR_PROCESS_SNAPSHOT_H
#define COLLECTOR_PROCESS_SNAPSHOT_H

#include "collector/collector.h"
#include "collector_process/duty.h"

#include <limits.h>

struct snapshot {
    pid_t target;
    struct collection *_Atomic collection; // while one is under way
    char draft[PATH_MAX], stem[PATH_MAX];
};

failure *snapshot_take(struct snapshot *snapshot, const struct duty *duty, const struct inventory *inventory);
// From the watchdog: keeps what a dump that is under way has gathered.
failure *snapshot_rescue(struct snapshot *snapshot, const char *what_happened);

#endif
