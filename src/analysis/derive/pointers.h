// Follows a pointer through the loops that advance it and the choices that all keep it.
#ifndef ANALYSIS_DERIVE_POINTERS_H
#define ANALYSIS_DERIVE_POINTERS_H

#include "analysis/derive/algebra.h"

// The term as a polynomial, with each such pointer written as where it began, plus what was added.
const struct formula *pointers_traced(struct algebra *algebra, struct term *term);
// The argument or loaded pointer that the rest is added to. NULL unless it is plain which that is.
struct atom *pointer_base(const struct formula *address);

#endif
