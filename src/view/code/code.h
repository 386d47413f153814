// Instructions, source lines, and the places that a PC stands for.
#ifndef VIEW_CODE_CODE_H
#define VIEW_CODE_CODE_H

#include "analysis/code/disassembly.h"
#include "analysis/code/sources.h"
#include "view/output.h"

void disassembly_text(struct output *output, const struct disassembly *disassembly);
void source_text(struct output *output, const struct source_excerpt *excerpt);
// `queries` are what the user typed for each place.
void symbols_text(struct output *output, const char *const *queries, const struct place *const *places,
                  size_t count);

#endif
