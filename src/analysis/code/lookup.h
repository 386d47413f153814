// Finds code by address or by name.
#ifndef ANALYSIS_CODE_LOOKUP_H
#define ANALYSIS_CODE_LOOKUP_H

#include "eval/program.h"

struct where {
    const char *symbol; // mangled, demangled, qualified or a label; NULL for a bare PC
    uint64_t offset;
    unsigned sm; // which architecture of a library is meant; 0 when unsaid
};

// `device` may be NULL. A PC in no image is found, as a place without a function.
failure *lookup_place(struct program *program, const struct device *device, struct where where,
                      const struct place **place);

#endif
