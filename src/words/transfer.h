// A copy and its tensor map, in words.
#ifndef WORDS_TRANSFER_H
#define WORDS_TRANSFER_H

#include "analysis/fault/transfer.h"
#include "base/text.h"

// "2,048 bytes from global 0x7f30 to shared 0x400, with the mbarrier at shared 0x20"
void add_transfer(struct text *text, const struct transfer *transfer);
// "float16[4096, 128] at 0x7f30, strides [2, 8192], box [64, 32] (innermost first)"
void add_tensor_map(struct text *text, const struct tensor_map *map);

#endif
