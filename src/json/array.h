#ifndef JSON_ARRAY_H
#define JSON_ARRAY_H

#include "analysis/fault/bounds.h"
#include "json/document.h"

json *numbers_record(const int64_t *numbers, size_t count);
// Accepts NULL.
json *array_record(const struct array *array);
// The numbers of an out_of_bounds finding.
void set_bad_index(json *record, const struct bad_index *bad);

#endif
