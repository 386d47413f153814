// The life of one collector: the handshake, the events, and a dump on a fault or on request.
#ifndef COLLECTOR_PROCESS_LIFECYCLE_H
#define COLLECTOR_PROCESS_LIFECYCLE_H

#include "collector/policy.h"
#include "collector_process/engine.h"
#include "launch/collectors.h"

struct duty {
    struct engine engine; // loaded
    const char *spool;
    enum memory_policy memory;
    uint64_t max_size;
    double deadline;
    bool with_driver_core; // has the driver write its own too, for comparison
};

// For struct collectors, with a duty as the context.
void collect_from(const struct assignment *assignment, const void *duty);

#endif
