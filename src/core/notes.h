// Our own notes in a core.
#ifndef CORE_NOTES_H
#define CORE_NOTES_H

#include "core/core.h"
#include "core/host_record.h"

// Read on first use. NULL when the core has none; otherwise it has exactly one process.
const struct host_record *core_host_record(struct core *core);
// The same, but NULL too when no recorder saw the process's calls.
const struct host_record *core_recording(struct core *core);

// For core_open.
void core_read_coverage(struct core *core);

#endif
