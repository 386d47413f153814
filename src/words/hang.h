// What a group of threads does, in the words that every face uses.
#ifndef WORDS_HANG_H
#define WORDS_HANG_H

#include "words/wait.h"

// "polling global memory in reduce at ring.cu:38"
void add_group_place(struct text *text, const struct group *group);

#endif
