// Everything that `inspect` says about a core.
#ifndef ANALYSIS_REPORT_H
#define ANALYSIS_REPORT_H

#include "analysis/absence.h"
#include "analysis/faults.h"
#include "analysis/signature.h"

enum { MOST_ADVICE = 6 };

struct report {
    struct program *program;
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
failure *report_make(struct program *program, struct report *report);
void report_free(struct report *report);

// For report.c.
void report_add_advice(struct report *report);

#endif
