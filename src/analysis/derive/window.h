// Shared memory, local memory and the kernel's parameters each have a window among generic addresses. The
// driver leaves in bank 0 where they begin, and a core seldom has those words.
#ifndef ANALYSIS_DERIVE_WINDOW_H
#define ANALYSIS_DERIVE_WINDOW_H

#include "analysis/derive/terms.h"

// Where bank 0 has the local address at which the stack begins.
uint32_t stack_word(unsigned sm);
// Whose window has a word of its start at that address of constant memory. Generic for any other word.
enum space window_at(unsigned sm, uint64_t address);
// Where bank 0 has the start of the parameters' window. Code adds to it for a __grid_constant__'s address.
uint32_t window_word(unsigned sm);
// Turns such an address back into an offset in the bank. NULL for any other.
struct term *window_offset(struct terms *terms, unsigned sm, struct term *address);

#endif
