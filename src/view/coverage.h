// What a core that was shrunk, collected or damaged leaves out.
#ifndef VIEW_COVERAGE_H
#define VIEW_COVERAGE_H

#include "view/output.h"

// For a core that lacks some: "This shrunk core has only 64 of 1,952 threads. The others are not counted."
void add_missing_threads(struct text *text, const struct core *core);
// Ends an answer that lists, counts or compares threads, and says whether they were all there.
void coverage_text(struct output *output);
// The same for an answer about images.
void image_coverage_text(struct output *output);

#endif
