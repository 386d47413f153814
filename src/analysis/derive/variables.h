// Finds the variable of the source that holds a value.
#ifndef ANALYSIS_DERIVE_VARIABLES_H
#define ANALYSIS_DERIVE_VARIABLES_H

#include "analysis/derive/slice.h"
#include "dwarf/scopes.h"

// One whose low word it is, soon after it arises or else at the position. NULL without debug information.
const struct variable *variable_holding(struct program *program, const struct lane *lane, struct scene *scene,
                                        struct position position, const struct term *word);

#endif
