// The CUDA processes of a job, as their files in the spool's inbox show them, and their finished cores.
#ifndef LAUNCH_ROSTER_H
#define LAUNCH_ROSTER_H

#include "launch/spool.h"

struct participant {
    char host[HOST_NAME_MAX + 1];
    pid_t pid;                              // as it knows itself
    pid_t local_pid;                        // as we know it; 0 on another machine, or out of our sight
    struct text command, environment, maps; // from /proc, while it lived
    int journal;                            // -1 without one. Held open, since the job may remove it
    unsigned files_seen;                    // a bit for each spooled_kind
    bool is_local, has_ended;
    bool is_asked;   // for a dump, and has not answered
    bool is_dumping; // it has a core in the inbox, or a collector at work
    bool is_stuck;   // that core cannot be taken
    unsigned cores, cores_waiting;
    double last_dump; // when it was last seen dumping
    double end_at;    // when it is to be killed for its fault; 0 for never
};

// Zero it, and set the spool.
struct roster {
    struct spool *spool;
    ARRAY(struct participant) processes;
    ARRAY(struct arrival) arrivals; // waiting for our work, oldest first
    spooled_list files;             // at the last look
    uint64_t bytes_written;         // of the local cores in progress
    size_t in_progress, unanswered;
    bool has_met_any, has_met_unrecorded, has_accounted; // the last: for a fault, by a core or a warning
};

// Quick, so that launchers can be held in time.
void roster_look(struct roster *roster);
// After a look: takes the finished cores, and clears away after processes that have ended. Once the job
// `is_over`, the cores of other machines count too.
void roster_gather(struct roster *roster, bool is_over);
// NULL for none.
struct participant *roster_find(const struct roster *roster, const char *host, pid_t pid);
// Our work on the oldest arrival is done.
void roster_finish_arrival(struct roster *roster);
// Asks every local process for a dump, and says how many heard.
size_t roster_request_dumps(struct roster *roster);
// Warns of each process that has faulted and left no core.
void roster_close(struct roster *roster);

#endif
