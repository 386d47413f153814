// The files that triage is given besides cores: records of earlier runs, and known lists.
#ifndef TRIAGE_STORED_H
#define TRIAGE_STORED_H

#include "store/search.h"
#include "triage/triage.h"

#include <stdio.h>

enum records_sign {
    NO_RECORDS,
    RECORDS_AS_WRITTEN,
    RECORDS_OTHERWISE, // in UTF-16, or after other text
};

// From the first bytes of a file.
enum records_sign records_sign_in(struct span start);

struct record_source {
    bool takes_any;        // files that were named, and *.jsonl, whatever they begin with
    struct damage *damage; // for a bad line, which costs only itself
    FILE *echo;            // gets each record; may be NULL
};

// Takes the files of records out of those found. What is left may hold cores, which count all the same.
failure *triage_read_records(struct triage *triage, struct search_result *found,
                             const struct record_source *source);
failure *triage_read_known(struct triage *triage, const char *path);

#endif
