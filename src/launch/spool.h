// A private folder in which the driver and the recorder write. Each core leaves it for the user's folder
// once it is finished, so whatever happens to us, the driver's file is in one of the two.
#ifndef LAUNCH_SPOOL_H
#define LAUNCH_SPOOL_H

#include "base/error.h"
#include "launch/processes.h"

#include <limits.h>

#define SPOOL_PREFIX "incoming-"
#define PACKED_SUFFIX ".lz4"

// A process that has started CUDA.
struct participant {
    char host[HOST_NAME_MAX + 1];
    pid_t pid;
    struct text command, environment, maps; // from /proc, while it lived
    bool maps_are_late;                     // they were read during its dump
    unsigned cores;                         // taken so far
};

struct arrival {
    char name[NAME_MAX + 1], path[PATH_MAX], journal[PATH_MAX];
    const struct participant *process; // until the next look
};

struct spool {
    const char *folder;
    char *path;
    int descriptor;
    ARRAY(struct participant) participants;
    ARRAY(char *) taken;    // names of cores that are on their way out, or could not be moved
    uint64_t bytes_written; // of local cores in progress, at the last look
    size_t in_progress;
    double last_sweep;
};

// Zero the spool first, and close it whatever the result. `folder` is a real path, and must outlive it.
failure *spool_open(struct spool *spool, const char *folder);
// `keep` leaves the folder to processes that live on. Cores are never removed.
void spool_close(struct spool *spool, bool keep);
// Looks around, and takes one finished core if there is any. Once the job `is_over`, cut cores and those of
// other machines count too.
bool spool_take(struct spool *spool, bool is_over, struct arrival *arrival);
// To the user's folder, under a name that is free. On success `path` is the new one.
failure *spool_deliver(struct spool *spool, struct arrival *arrival);
// Asks every local process for a dump, and adds those that heard.
void spool_request_dumps(struct spool *spool, pid_list *asked);
struct participant *spool_participant(struct spool *spool, const char *host, pid_t pid);
// Whether a `run` still looks after that folder.
bool spool_is_tended(const char *path);

#endif
