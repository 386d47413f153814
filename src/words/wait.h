// What a thread waits for, in the words that every face uses.
#ifndef WORDS_WAIT_H
#define WORDS_WAIT_H

#include "analysis/hang/groups.h"
#include "base/phrase.h"
#include "base/text.h"

// "waiting at a block barrier"
const char *activity_phrase(enum activity activity);
// "waits for *0x7f3100000004 == 12, last saw 11"; nothing when no more is known than the activity.
void add_wait(struct text *text, const struct group *group, const struct wait *wait);
// "barrier 1 counts 256 threads, and 128 of them have exited: it can never open"; or nothing.
void add_conclusion(struct text *text, const struct wait *wait);
// The word that was seen or is wanted, in decimal.
struct phrase awaited_phrase(const struct awaited_value *value, uint64_t word);
// ">="; NULL for MODIFIER_NONE.
const char *relation_sign(enum modifier relation);

#endif
