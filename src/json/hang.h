// Groups of threads, and what is missing from their grids, as JSON.
#ifndef JSON_HANG_H
#define JSON_HANG_H

#include "analysis/hang/absence.h"
#include "analysis/hang/groups.h"
#include "json/document.h"

// The address, and what the word there is and should be.
json *polled_record(const struct wait *wait);
json *group_record(struct program *program, const struct group *group);
json *absence_record(struct program *program, const struct absence *absence);

#endif
