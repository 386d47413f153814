// A core that is small enough for a bug report, and tells the same story.
#ifndef SHRINK_SHRINK_H
#define SHRINK_SHRINK_H

#include "eval/program.h"
#include "shrink/summary.h"

struct shrink_plan {
    uint64_t budget; // beyond the images and our notes
    bool no_memory, more_memory, no_notes;
};

// Writes all of it with a new writer, seals that, and checks the result. The caller gives it its name.
failure *shrink_core(struct program *program, const struct shrink_plan *plan, struct cudbgcore_writer *writer,
                     struct shrink_summary *summary);

#endif
