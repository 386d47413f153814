// Instructions, source lines, and the places that a PC stands for, as JSON.
#ifndef JSON_CODE_H
#define JSON_CODE_H

#include "analysis/code/disassembly.h"
#include "analysis/code/sources.h"
#include "json/document.h"

void disassembly_json(struct document *document, const struct disassembly *disassembly);
void source_json(struct document *document, const struct source_excerpt *excerpt);
// `queries` are what the user typed for each place.
void symbols_json(struct document *document, const char *const *queries, const struct place *const *places,
                  size_t count);

#endif
