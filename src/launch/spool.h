// A hidden folder inside the user's, with an inbox in which the driver and the recorder write. A finished
// core moves from the inbox to the spool, where we work on it, and then to the user's folder. So whatever
// happens to us, the driver's file is in one of the three.
#ifndef LAUNCH_SPOOL_H
#define LAUNCH_SPOOL_H

#include "base/error.h"
#include "launch/processes.h"

// Followed by the pid of the `run` that tends it.
#define SPOOL_PREFIX ".incoming-"
#define PACKED_SUFFIX ".lz4"

// A file in the inbox.
struct spooled {
    enum spooled_kind { SPOOLED_OTHER, SPOOLED_CORE, SPOOLED_MARK, SPOOLED_PIPE, SPOOLED_JOURNAL } kind;
    char name[NAME_MAX + 1], host[HOST_NAME_MAX + 1];
    pid_t pid;
};
typedef ARRAY(struct spooled) spooled_list;

struct spool {
    const char *folder;
    char path[PATH_MAX / 2], inbox[PATH_MAX / 2];
    int descriptor, inbox_descriptor;
    int events;           // readable when something has happened in the inbox
    double missing_since; // 0 while it is there
    bool was_removed;
};

// A core that has left the inbox.
struct arrival {
    char host[HOST_NAME_MAX + 1];
    pid_t pid;
    char name[NAME_MAX + 1]; // ends in ".core"
    char path[PATH_MAX];     // in the spool, without the suffix of any compression; at last, as delivered
};

// Close the spool whatever the result. `folder` is a real path, and must outlive it.
failure *spool_open(struct spool *spool, const char *folder);
// `keep` leaves it to processes that live on. Cores are never removed.
void spool_close(struct spool *spool, bool keep);
// Makes the spool again if the job has removed it; and the user's folder too, if it `is_in_use`.
void spool_restore(struct spool *spool, bool is_in_use);
// The caller frees the items.
spooled_list spool_list(const struct spool *spool);
// Takes a finished core out of the inbox, and names it for the time of its dump.
failure *spool_admit(const struct spool *spool, const struct spooled *core, struct arrival *arrival);
// To the user's folder, under a name that is free.
failure *spool_deliver(const struct spool *spool, struct arrival *arrival);
// The suffix that the arrival's file has by now.
const char *arrival_suffix(const struct arrival *arrival);
// A number that changes while other runs with the same folder are dumping; 0 when none has a CUDA process.
uint64_t spool_neighbours_progress(const struct spool *spool);

#endif
