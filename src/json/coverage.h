// What a core that was shrunk, collected or damaged leaves out, as JSON.
#ifndef JSON_COVERAGE_H
#define JSON_COVERAGE_H

#include "json/document.h"

void coverage_json(struct document *document);
// The one record tells of images too.
#define image_coverage_json coverage_json

#endif
