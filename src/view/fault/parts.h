// The parts of a fault's report. Only for the files of this folder.
#ifndef VIEW_FAULT_PARTS_H
#define VIEW_FAULT_PARTS_H

#include "analysis/fault/faults.h"
#include "view/output.h"

// Wrapped beside the label. Frees the text.
void put_paragraph(struct screen *screen, const char *label, struct text *text);
void put_findings(struct output *output, const char *label, const struct findings *findings);
void put_access(struct output *output, const struct fault *fault, bool full);
// These put nothing for NULL.
void put_origin(struct screen *screen, const struct origin *origin, bool full);
void put_requirement(struct screen *screen, const struct requirement *requirement, bool full);
void put_arguments(struct output *output, const struct fault *fault, bool full);

#endif
