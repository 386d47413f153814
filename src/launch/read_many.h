// Reads many files in workers, into the records of a triage.
#ifndef LAUNCH_READ_MANY_H
#define LAUNCH_READ_MANY_H

#include "store/search.h"
#include "triage/triage.h"

#include <stdio.h>

struct file_batch {
    const struct search_result *found;
    struct triage *triage;
    size_t parallel;
    double patience; // seconds
    uint64_t max_unpacked;
    const char *host;   // for cores that name none; may be NULL
    FILE *echo;         // gets each record as it comes; may be NULL
    bool seeks_records; // those that the caller could take are not among the files
};

failure *read_many(const struct file_batch *batch);

#endif
