// The result of a triage, as JSON.
#ifndef TRIAGE_JSON_H
#define TRIAGE_JSON_H

#include "triage/triage.h"
#include "json/document.h"

void triage_json(struct document *document, const struct triage *triage);

#endif
