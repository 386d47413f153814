// The members of a record by which the ranks of a hang are compared.
#ifndef TRIAGE_RECORD_HANG_H
#define TRIAGE_RECORD_HANG_H

#include "triage/triage.h"
#include "json/document.h"

json *standing_record(const struct standing *standing);
// Null when they were not counted.
json *launches_record(const struct launch_tally *tally);
// False when either is malformed. The rest of the record is read already.
bool record_take_hang(json *object, struct arena *arena, struct core_record *record);

#endif
