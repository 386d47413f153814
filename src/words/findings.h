// A finding, in words.
#ifndef WORDS_FINDINGS_H
#define WORDS_FINDINGS_H

#include "analysis/fault/findings.h"
#include "base/text.h"

// One about an address can follow "the address is".
void add_finding(struct text *text, struct program *program, const struct finding *finding);

#endif
