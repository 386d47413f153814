// Findings as JSON: each with its kind, its words and its numbers.
#ifndef JSON_FINDINGS_H
#define JSON_FINDINGS_H

#include "analysis/fault/findings.h"
#include "json/document.h"

json *findings_record(struct program *program, const struct findings *findings);

#endif
