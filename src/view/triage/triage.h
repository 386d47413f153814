// The result of a triage, for a terminal or in Markdown.
#ifndef VIEW_TRIAGE_TRIAGE_H
#define VIEW_TRIAGE_TRIAGE_H

#include "triage/triage.h"
#include "view/output.h"

void triage_text(struct screen *screen, const struct triage *triage, bool as_markdown, bool full);

#endif
