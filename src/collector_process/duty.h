// What run asks of each of its collectors.
#ifndef COLLECTOR_PROCESS_DUTY_H
#define COLLECTOR_PROCESS_DUTY_H

#include "collector/policy.h"
#include "collector_process/engine.h"

struct duty {
    struct engine engine; // loaded
    const char *spool;
    enum memory_policy memory;
    uint64_t max_size;
    double deadline;
    bool with_driver_core; // has the driver write its own too, for comparison
};

#endif
