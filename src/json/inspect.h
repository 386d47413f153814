// The crash report as JSON.
#ifndef JSON_INSPECT_H
#define JSON_INSPECT_H

#include "analysis/diagnosis.h"
#include "json/document.h"

void inspect_json(struct document *document, const struct diagnosis *diagnosis);
// The gist of it, for the core at `path`.
void verdict_json(struct document *document, const struct diagnosis *diagnosis, const char *path);

#endif
