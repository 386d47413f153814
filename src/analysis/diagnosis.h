// Everything that `inspect` says about a core.
#ifndef ANALYSIS_DIAGNOSIS_H
#define ANALYSIS_DIAGNOSIS_H

#include "analysis/advice.h"
#include "analysis/fault/faults.h"
#include "analysis/hang/absence.h"
#include "analysis/signature.h"

struct host_core;

struct diagnosis {
    struct program *program;
    const struct host_core *host_core; // the ordinary core of the process, or NULL
    enum verdict verdict;
    unsigned omissions;
    struct census census;
    struct faults faults;
    groups groups;
    const struct group **cohort_groups; // NULL for a cohort at fault
    absences absences;
    const struct device *device; // of the first fault, or else of the first group; NULL without either
    struct signature signature;  // of the first fault, if there is one
    struct advice_list advice;
};

// Zero the report first, and free it whatever the result.
failure *diagnose(struct program *program, struct diagnosis *diagnosis);
void diagnosis_free(struct diagnosis *diagnosis);

#endif
