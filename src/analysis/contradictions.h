// Evidence that contradicts itself is damage, and may hide a fault. The reader finds that within the tables;
// what needs the code or the faults is found here. format/core.md lists both kinds.
#ifndef ANALYSIS_CONTRADICTIONS_H
#define ANALYSIS_CONTRADICTIONS_H

#include "analysis/fault/fault.h"

// Adds them to the damage log.
void note_contradictions(struct program *program, const struct census *census, const struct faults *faults);

#endif
