// What makes two cores the same bug. docs/triage.md has the rules; a change to them takes a new version.
#ifndef ANALYSIS_SIGNATURE_H
#define ANALYSIS_SIGNATURE_H

#include "analysis/hang/groups.h"

enum { SIGNATURE_VERSION = 2 };

// One line of printable ASCII each, in the program's arena. NULL when the verdict is unknown.
struct signature {
    const char *exact, *loose;
};

struct fault;
struct signature fault_signature(struct program *program, const struct fault *fault);
struct signature hang_signature(struct program *program, const groups *list);
// Adds a stored signature, of any version, as it would be spelled today. It cannot add a missing label.
void add_normal_signature(struct text *text, const char *signature);

#endif
