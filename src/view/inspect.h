// The crash report.
#ifndef VIEW_INSPECT_H
#define VIEW_INSPECT_H

#include "analysis/diagnosis.h"
#include "view/detail.h"
#include "view/output.h"
#include "words/fault.h"
#include "words/hang.h"
#include "words/headline.h"

// One screen, unless the output is to be full.
void inspect_text(struct output *output, const struct diagnosis *diagnosis);
void inspect_markdown(struct output *output, const struct diagnosis *diagnosis);
void inspect_gnu(struct output *output, const struct diagnosis *diagnosis);
// All below the headline, cut to what the rest of a screen holds.
void put_inspect_body(struct output *output, const struct diagnosis *diagnosis, bool full);
// The short form. The caller frees it; NULL without memory.
char *inspect_as_string(const struct diagnosis *diagnosis, struct sources *sources);
// A few lines about the core at `path`.
void verdict_text(struct output *output, const struct diagnosis *diagnosis, const char *path);

// For the files that make the report.
void put_fault(struct output *output, const struct fault *fault, const struct detail *detail);
void put_groups(struct output *output, const struct diagnosis *diagnosis, const struct detail *detail);
// The kernels, the groups and the missing threads of a core without a fault.
void put_hang(struct output *output, const struct diagnosis *diagnosis, const struct detail *detail);
void put_kernel_line(struct output *output, const struct grid *grid, bool full);

#endif
