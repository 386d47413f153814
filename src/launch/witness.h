// A signal does not tell whether it was sent to us alone, or to our whole group or job, and so to the program
// too. An idle child of ours does: it gets only those of the second kind.
#ifndef LAUNCH_WITNESS_H
#define LAUNCH_WITNESS_H

#include "launch/processes.h"

struct witness {
    pid_t pid;
    int channel;
};

// `command` is the program's, at the end of our own arguments.
void witness_start(struct witness *witness, char *const *command);
void witness_end(struct witness *witness);
// To be asked once for each signal that we get.
bool witness_got(const struct witness *witness, int number, pid_t sender);

#endif
