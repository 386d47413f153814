// What sets one rank apart from the others of its job.
#ifndef ANALYSIS_HANG_EVIDENCE_H
#define ANALYSIS_HANG_EVIDENCE_H

#include "analysis/hang/collective.h"
#include "dwarf/die.h"

enum evidence_kind {
    EVIDENCE_HOPELESS,
    EVIDENCE_STUCK,
    EVIDENCE_POLLS_ALONE,
    EVIDENCE_RUNNING,
    EVIDENCE_IDLE,
    EVIDENCE_OTHER_COLLECTIVE,
    EVIDENCE_BEHIND,
    EVIDENCE_OTHER_LAUNCH,
    EVIDENCE_FEWER_LAUNCHES,
    EVIDENCE_MORE_LAUNCHES,
    EVIDENCE_UNLIKE, // its signature is not that of the majority
    EVIDENCE_KINDS
};

// The suspect, or the ranks that it is compared with. What does not apply is NULL, or not present.
struct evidence_side {
    const char *name, *type; // a kernel or a collective
    const char *place;       // in the GPU's code, or for a launch in the host's
    struct optional number;  // the step that it waits for, or how many launches it made
};

struct evidence {
    enum evidence_kind kind;
    struct evidence_side own, usual;
    size_t others;             // how many ranks `usual` stands for
    enum collective_part part; // EVIDENCE_OTHER_COLLECTIVE: in which they differ
    struct optional block, seen, launch;
};

#endif
