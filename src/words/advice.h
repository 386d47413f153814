#ifndef WORDS_ADVICE_H
#define WORDS_ADVICE_H

#include "analysis/advice.h"

void add_advice(struct text *text, const struct advice *advice);

#endif
