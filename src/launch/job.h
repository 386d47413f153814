// Running a program and its descendants, and collecting the cores that they leave.
#ifndef LAUNCH_JOB_H
#define LAUNCH_JOB_H

#include "launch/collectors.h"
#include "launch/roster.h"
#include "launch/settings.h"

enum { EXIT_TIMED_OUT = 124, EXIT_RUN_FAILED = 125 };

struct job_plan {
    char *const *command;
    struct spool *spool;
    const struct settings *settings;
    struct collectors *collectors;
    double timeout; // seconds; 0 for none
    // Each runs in a process of its own, so that a crash in it costs no core: two while the core is still in
    // the spool, and the last when it has its final name.
    bool (*shows_fault)(const struct arrival *arrival);
    void (*prepare)(const struct job_plan *plan, const struct arrival *arrival,
                    const struct participant *process);
    void (*announce)(const struct job_plan *plan, const struct arrival *arrival);
    const void *context;
};

// `status` is what to exit with. `lives_on` tells whether some of the job's processes are still running.
failure *job_run(const struct job_plan *plan, int *status, bool *lives_on);

#endif
