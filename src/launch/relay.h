// Passes our signals on to the program, so that each arrives once. A signal does not tell whether it was sent
// to us alone, or to our whole group or job. An idle child of ours, the witness, gets only those of the
// second kind.
#ifndef LAUNCH_RELAY_H
#define LAUNCH_RELAY_H

#include "launch/processes.h"

#include <signal.h>

struct relay {
    pid_t program, witness;
    int channel;
    sigset_t owed;
};

// `command` is the program's, at the end of our own arguments.
void relay_start(struct relay *relay, pid_t program, char *const *command);
void relay_end(struct relay *relay);
// For each signal that we get. It waits for relay_flush, unless it comes a second time.
void relay_take(struct relay *relay, int number, pid_t sender);
void relay_flush(struct relay *relay);

#endif
