// One collector process for each CUDA process of the job, started when that one calls.
#ifndef LAUNCH_COLLECTORS_H
#define LAUNCH_COLLECTORS_H

#include "base/error.h"
#include "launch/processes.h"

// What a collector is started with.
struct assignment {
    pid_t target;
    int connection;
    bool *is_needed; // shared: while it is set, the target cannot go on without its collector
};

struct collectors {
    int listener; // -1 without collectors
    char name[64];
    void (*collect_from)(const struct assignment *assignment, const void *context);
    const void *context;
    ARRAY(struct collector {
        pid_t pid;
        struct assignment assignment;
    })
    list;
};

// `collect_from` and `context` must be set. Close them whatever the result.
failure *collectors_listen(struct collectors *collectors);
void collectors_close(struct collectors *collectors);
// Starts one for each process that is waiting.
void collectors_accept(struct collectors *collectors);
// For any child that has ended. A target that still needed it is aborted, since it would wait for ever.
void collectors_reap(struct collectors *collectors, pid_t child, int status);
// With whatever the driver has started for them. The caller frees the items.
pid_list collectors_processes(const struct collectors *collectors);
// Whether one is still finishing its work on a target that has ended.
bool collectors_linger(const struct collectors *collectors);

#endif
