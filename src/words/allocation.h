// Recorded allocations and host memory, in words.
#ifndef WORDS_ALLOCATION_H
#define WORDS_ALLOCATION_H

#include "analysis/memory/address_map.h"

#endif
