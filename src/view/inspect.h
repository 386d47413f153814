// The crash report.
#ifndef VIEW_INSPECT_H
#define VIEW_INSPECT_H

#include "analysis/report.h"
#include "view/output.h"

// One screen, unless `full`.
void inspect_text(struct output *output, const struct report *report, bool full);
void inspect_json(struct output *output, const struct report *report);
// A few lines about the core at `path`.
void show_verdict(struct output *output, const struct report *report, const char *path);

// For the files that make the report.
// "Warp illegal address: 16-byte read from global memory in gather_rows"
void add_headline(struct text *text, const struct report *report);
void add_fault_headline(struct text *text, const struct fault *fault);
// "polling global memory in reduce at ring.cu:38"
void add_group_place(struct text *text, const struct group *group);
// The innermost frame of the user's own. A fault may have none.
const struct frame *group_frame(const struct group *group);
const struct frame *fault_frame(const struct fault *fault);
void put_fault(struct output *output, const struct fault *fault, bool full);
void put_fault_stack(struct output *output, const struct fault *fault, bool full);
void put_kernel_line(struct output *output, const struct grid *grid, bool full);
// "2026-07-06 12:40:31 UTC", or for programs in ISO 8601; empty when unknown.
struct phrase dump_time(const struct core *core, bool for_programs);

#endif
