// A fault as JSON.
#ifndef JSON_FAULT_H
#define JSON_FAULT_H

#include "analysis/fault/faults.h"
#include "json/document.h"

json *fault_record(struct program *program, const struct fault *fault);

#endif
