// The triage that a command's operands and options ask for.
#ifndef CLI_GATHER_H
#define CLI_GATHER_H

#include "cli/command.h"
#include "store/search.h"
#include "triage/triage.h"

// Zero is empty.
struct gathering {
    bool takes_records; // as well as cores
    struct search_result found;
    struct triage triage;
};

// A failure is wrong usage.
failure *gather_check(const struct options *options);
failure *gather(struct request *request, struct gathering *gathering);
void gathering_free(struct gathering *gathering);

#endif
