// An image of a core, and the file that it goes to.
#ifndef ANALYSIS_CODE_EXTRACTION_H
#define ANALYSIS_CODE_EXTRACTION_H

#include "core/core.h"

struct extraction {
    size_t module;
    bool is_plain;
    const struct extent *bytes;
    const char *path;
};
typedef ARRAY(struct extraction) extractions;

#endif
