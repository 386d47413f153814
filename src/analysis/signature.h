// What makes two cores the same bug. docs/triage.md has the rules; a change to them takes a new version.
#ifndef ANALYSIS_SIGNATURE_H
#define ANALYSIS_SIGNATURE_H

#include "analysis/hang/groups.h"
#include "analysis/signature_pair.h"

enum { SIGNATURE_VERSION = 2 };

struct fault;
struct signature fault_signature(struct program *program, const struct fault *fault);
struct signature hang_signature(struct program *program, const groups *list);
// Adds a stored signature, of any version, as it would be spelled today. It cannot add a missing label.
void add_normal_signature(struct text *text, const char *signature);

#endif
