// One core as a line of JSON, and back. format/triage.md is the specification.
#ifndef TRIAGE_RECORD_H
#define TRIAGE_RECORD_H

#include "analysis/diagnosis.h"
#include "triage/triage.h"
#include "json/document.h"

// Strings go in the arena.
void record_fill(struct core_record *record, const struct diagnosis *diagnosis, struct arena *arena);
// One line.
void record_write(const struct core_record *record, FILE *stream);
// Its strings belong to the triage, but it is not added to it.
failure *record_parse(const char *line, struct triage *triage, struct core_record *record);
json *member_record(const struct core_record *record);

#endif
