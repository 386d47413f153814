// The sentence that sums up a core.
#ifndef WORDS_HEADLINE_H
#define WORDS_HEADLINE_H

#include "analysis/diagnosis.h"
#include "base/phrase.h"
#include "base/text.h"

void add_headline(struct text *text, const struct diagnosis *diagnosis);
// "2026-07-06 12:40:31 UTC", or for programs in ISO 8601; empty when unknown.
struct phrase dump_time(const struct core *core, bool for_programs);

#endif
