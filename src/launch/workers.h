// Tasks that run in forked processes, so that a crash or a stall costs only the task at hand. A fork costs
// more than a small task, so a worker goes on to the next for as long as it is fit.
#ifndef LAUNCH_WORKERS_H
#define LAUNCH_WORKERS_H

#include "base/error.h"
#include "base/progress.h"

#include <stdio.h>

struct workload {
    size_t count, parallel;
    double patience; // seconds without a line, after which a worker is killed
    void *context;
    // In the worker. An empty line only shows that it is alive. True when the process is fit for another
    // task: it has freed what it took, and met nothing that could have harmed it.
    bool (*work)(void *context, size_t task, FILE *lines);
    // In the caller, as they come.
    void (*take_line)(void *context, size_t task, const char *line);
    void (*take_loss)(void *context, size_t task, const char *reason);
    progress_report *progress;
};

failure *workers_run(const struct workload *workload);
// Runs one function in a child, for at most so long. Fails with the reason when it did not return.
failure *run_isolated(void (*work)(void *context), void *context, double seconds);

// In either kind of child: ends it if memory has run out there, and then it has run out in the parent too.
void worker_check_memory(void);

#endif
