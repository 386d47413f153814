// The access at an error PC, in words.
#ifndef WORDS_ACCESS_H
#define WORDS_ACCESS_H

#include "analysis/fault/access.h"
#include "base/text.h"

// Why it has its confidence: "not written since the fault"
void add_access_reason(struct text *text, const struct access *access);

#endif
