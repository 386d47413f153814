// Two cores side by side, as JSON.
#ifndef JSON_COMPARISON_H
#define JSON_COMPARISON_H

#include "analysis/hang/comparison.h"
#include "json/document.h"

void comparison_json(struct document *document, const struct comparison *comparison);

#endif
