// What a group of threads does, in the words that every face uses.
#ifndef WORDS_HANG_H
#define WORDS_HANG_H

#include "analysis/hang/groups.h"
#include "base/text.h"

// "polling global memory in reduce at ring.cu:38"
void add_group_place(struct text *text, const struct group *group);

// "waits for *0x7f3100000004 == 12, last saw 11"; nothing when no more is known than the activity.
void add_wait(struct text *text, const struct group *group, const struct wait *wait);

#endif
