// The first process to finish its dump aborts, and a launcher such as torchrun then kills the others in
// mid-dump. So launchers are stopped meanwhile. They go on even if we are killed.
#ifndef LAUNCH_HOLD_H
#define LAUNCH_HOLD_H

#include "launch/processes.h"

// Zero holds nothing.
struct hold {
    pid_list stopped;
    pid_t keeper;
};

// Stops those, and lets all others go on. One that somebody else has stopped stays theirs.
void hold_only(struct hold *hold, const pid_list *launchers);
void hold_release(struct hold *hold);

#endif
