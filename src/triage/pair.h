// Two cores, opened and compared.
#ifndef TRIAGE_PAIR_H
#define TRIAGE_PAIR_H

#include "analysis/hang/comparison.h"
#include "session/session.h"

struct pair {
    struct session sessions[2];
    struct diagnosis diagnoses[2];
    struct comparison comparison;
};

// What is wrong with either core goes in the damage log of `listener`, and its notices likewise. The result
// is never NULL without a failure; pair_close accepts NULL.
failure *pair_open(const char *const paths[2], const struct session_plan *plan, struct session *listener,
                   struct pair **out);
void pair_close(struct pair *pair);

#endif
