// A fault, in the words that every face uses.
#ifndef WORDS_FAULT_H
#define WORDS_FAULT_H

#include "analysis/fault/faults.h"
#include "base/text.h"

// "Warp illegal address: 16-byte read from global memory in gather_rows"
void add_fault_headline(struct text *text, const struct fault *fault);
// The first of its findings, as a sentence; nothing without one.
void add_fault_cause(struct text *text, struct program *program, const struct fault *fault);
// The innermost frame of the user's own, or NULL.
const struct frame *fault_frame(const struct fault *fault);

#endif
