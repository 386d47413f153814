// Call stacks, as lists of frame numbers with their repeats folded.
#ifndef PAGE_STACKS_H
#define PAGE_STACKS_H

#include "page/context.h"

// { frames: [number or [times, number...]], own }, where `own` is the innermost frame of the user's, or null.
json *page_stack_record(struct core_page *page, struct frames frames);

#endif
