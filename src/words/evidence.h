// Why a rank is suspect.
#ifndef WORDS_EVIDENCE_H
#define WORDS_EVIDENCE_H

#include "analysis/hang/evidence.h"
#include "base/text.h"

// "other_collective"
const char *evidence_kind_name(enum evidence_kind kind);
// In short, for all suspects of that kind. It holds no text from a core.
void add_suspicion(struct text *text, const struct evidence *evidence);
void add_evidence(struct text *text, const struct evidence *evidence);
// "all_reduce on half"
void add_collective(struct text *text, const char *name, const char *type);

#endif
