// The parts of a fault's report. Only for the files of this folder.
#ifndef VIEW_FAULT_PARTS_H
#define VIEW_FAULT_PARTS_H

#include "analysis/fault/faults.h"
#include "view/detail.h"
#include "view/output.h"

// Wrapped beside the label. Frees the text.
void put_paragraph(struct screen *screen, const char *label, struct text *text);
void put_findings(struct output *output, const char *label, const struct findings *findings);
void put_fault_stack(struct output *output, const struct fault *fault, const struct detail *detail);
void put_access(struct output *output, const struct fault *fault, const struct detail *detail);
// The formula after `start`, which is freed, and then its inputs.
void put_origin(struct screen *screen, const char *label, struct text *start, const struct origin *origin,
                const struct detail *detail);
// Nothing for NULL.
void put_requirement(struct screen *screen, const struct requirement *requirement,
                     const struct detail *detail);
void put_arguments(struct output *output, const struct fault *fault, const struct detail *detail);

#endif
