// What a core was written without.
#ifndef ANALYSIS_CONTENTS_H
#define ANALYSIS_CONTENTS_H

#include "core/core.h"

enum omission {
    OMITTED_GLOBAL = 1,
    OMITTED_SHARED = 2,
    OMITTED_LOCAL = 4,
    OMITTED_CONSTANT = 8,
    OMITTED_PARAMETERS = 16,
};

unsigned core_omissions(const struct core *core);
// "global", "parameters"
const char *omission_name(enum omission omission);

bool core_has_all_memory(const struct core *core);
// Where all global memory lay, whether or not its bytes are here. NULL when that is not known.
const range_list *core_layout(const struct core *core);
// "driver", "collected", "shrunk"
const char *origin_name(const struct core *core);

#endif
