// A fault, in the words that every face uses.
#ifndef WORDS_FAULT_H
#define WORDS_FAULT_H

#include "analysis/fault/faults.h"
#include "base/text.h"

// "Warp illegal address: 16-byte read from global memory in gather_rows"
void add_fault_headline(struct text *text, const struct fault *fault);
// The first of its findings, as a sentence; nothing without one.
void add_fault_cause(struct text *text, struct program *program, const struct fault *fault);
// What such a fault is, and what usually causes it.
void add_fault_meaning(struct text *text, const struct fault *fault, bool with_causes);
// These two are for an access that is not stale. "0x7f00 + 16 per lane"
void add_lane_pattern(struct text *text, const struct access *access);
// "0x7f30 in lane 3", or the pattern that stands for it.
void add_fault_address(struct text *text, const struct fault *fault);
// Its second half: "+ 4 per lane", "in lane 7".
void add_address_lanes(struct text *text, const struct fault *fault);

#endif
