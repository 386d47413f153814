// The pattern that a value follows across threads, as every face spells it.
#ifndef WORDS_WATCH_H
#define WORDS_WATCH_H

#include "analysis/watch/watch.h"

// "0x7f00 + 4*threadIdx.x + 1024*blockIdx.x"
void add_pattern(struct text *text, const struct watch *watch);
// What the pattern gives for that thread.
void set_expected(struct text *text, const struct watch *watch, const struct sample *sample);

#endif
