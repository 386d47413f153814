// Writes the chosen parts of a core into another. Rows go as they were read, past the checks of the public
// writer, so that whatever the reader accepted is kept.
#ifndef SHRINK_COPY_H
#define SHRINK_COPY_H

#include "base/text.h"
#include "shrink/choice.h"
#include "shrink/summary.h"

// All but global memory and the notes. `words` gets the arguments, registers and stacks, some of which are
// pointers.
failure *copy_choice(const struct choice *choice, struct cudbgcore_writer *writer,
                     struct shrink_summary *summary, struct text *words);

#endif
