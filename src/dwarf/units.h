// The chain of units in .debug_info, followed without libdwarf so that a damaged link costs only one of them.
#ifndef DWARF_UNITS_H
#define DWARF_UNITS_H

#include "base/cursor.h"

// Where the next sound header starts; the section's size when there is none.
uint64_t unit_after(struct span entries, uint64_t unit);
// Makes the unit an empty one that reaches to the next. False when none follows.
bool unit_blank(uint8_t *entries, size_t size, uint64_t unit);

#endif
