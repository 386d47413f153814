// Where a bad address, or the numbers of a failed assert, came from.
#ifndef JSON_ORIGIN_H
#define JSON_ORIGIN_H

#include "analysis/fault/assertion.h"
#include "json/document.h"

// These give null for NULL.
json *origin_record(const struct origin *origin);
json *requirement_record(const struct requirement *requirement);

#endif
