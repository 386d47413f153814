// Code takes the address of a __grid_constant__ parameter by adding to one that the driver leaves in bank 0.
// A core seldom has that word, so such an address is turned back into an offset in the bank.
#ifndef ANALYSIS_DERIVE_WINDOW_H
#define ANALYSIS_DERIVE_WINDOW_H

#include "analysis/derive/terms.h"

// Where in bank 0 that address is kept.
uint32_t window_word(unsigned sm);
// NULL unless the address is known to lie in bank 0.
struct term *window_offset(struct terms *terms, unsigned sm, struct term *address);

#endif
