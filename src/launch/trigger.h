// Dumping processes that are already running, whoever armed them.
#ifndef LAUNCH_TRIGGER_H
#define LAUNCH_TRIGGER_H

#include "base/damage.h"
#include "launch/dump.h"
#include "launch/processes.h"

struct target {
    pid_t pid;
    char *core;          // NULL unless one was written
    char *earlier;       // that of the round before, or NULL
    const char *problem; // NULL when all went well
    bool is_settled;
    bool can_go_on; // after its dump

    struct open_file pipe;
    char folder[PATH_MAX], name[PATH_MAX]; // the driver's template; no name when cores go to a command
    char spool[PATH_MAX];                  // of the `run` that moves them, or empty
    pid_t tender;                          // that `run`, or 0
    pid_list launchers;
    ARRAY(char *) older; // cores that matched before we asked
};
typedef ARRAY(struct target) target_list;

// The armed CUDA processes among those and their descendants. Free the targets whatever the result.
failure *trigger_find(pid_list *pids, target_list *targets);
// A core that the next dump would overwrite is renamed, which goes in `notices`.
failure *trigger_make_room(target_list *targets, struct damage *notices);
// Asks them all at once, and waits until each is settled or nothing has happened for `patience` seconds.
void trigger_dumps(target_list *targets, enum dump_kind kind, double patience);
// Readies them for another round.
void trigger_turn_over(target_list *targets);
void trigger_free(target_list *targets);

#endif
