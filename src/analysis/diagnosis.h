// Everything that `inspect` says about a core.
#ifndef ANALYSIS_DIAGNOSIS_H
#define ANALYSIS_DIAGNOSIS_H

#include "analysis/fault/faults.h"
#include "analysis/hang/absence.h"
#include "analysis/signature.h"

enum { MOST_ADVICE = 6 };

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
    struct signature signature;      // of the first fault, if there is one
    const char *advice[MOST_ADVICE]; // what would help next time, most useful first
    size_t advice_count;
};

// Zero the report first, and free it whatever the result.
failure *diagnose(struct program *program, struct diagnosis *diagnosis);
void diagnosis_free(struct diagnosis *diagnosis);

// For diagnosis.c.
void diagnosis_add_advice(struct diagnosis *diagnosis);

#endif
