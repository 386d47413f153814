// What one collection is to read, and where its core goes.
#ifndef COLLECTOR_PLAN_H
#define COLLECTOR_PLAN_H

#include "collector/inventory.h"
#include "collector/policy.h"
#include "core/core.h"

struct collection_plan {
    CUDBGAPI api;
    const struct inventory *inventory;
    struct host_record *record;     // may be empty. It gets the host aliases, and goes into the core
    struct host_memory host_memory; // optional
    const char *path;
    const char *scratch_path; // for a light core of the driver's, which alone knows the windows
    enum memory_policy memory;
    uint64_t max_size; // without our notes
    double deadline;   // seconds
    uint32_t cuda_major, cuda_minor;
};

#endif
