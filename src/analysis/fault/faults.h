// Finds the faults in a core.
#ifndef ANALYSIS_FAULT_FAULTS_H
#define ANALYSIS_FAULT_FAULTS_H

#include "analysis/fault/fault.h"

// Zero `faults` first, and free it whatever the result.
failure *faults_find(struct program *program, const struct census *census, struct faults *faults);
void faults_free(struct faults *faults);

#endif
