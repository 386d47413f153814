// Triage: its records, and its report in three forms.
#ifndef VIEW_TRIAGE_TRIAGE_H
#define VIEW_TRIAGE_TRIAGE_H

#include "analysis/diagnosis.h"
#include "triage/triage.h"
#include "view/output.h"

// triage_record.c. Strings go in the arena.
void record_fill(struct core_record *record, const struct diagnosis *diagnosis, struct arena *arena);
// One line.
void record_write(const struct core_record *record, FILE *stream);
failure *record_parse(const char *line, struct arena *arena, struct core_record *record);
json *member_record(const struct core_record *record);

void triage_json(struct document *document, const struct triage *triage);
void triage_text(struct screen *screen, const struct triage *triage, bool as_markdown, bool full);

#endif
