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

#endif
