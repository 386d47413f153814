// A kernel's parameters as .nv.info lays them out. Every cubin has this, whatever its debug options.
#ifndef CUBIN_PARAMETERS_H
#define CUBIN_PARAMETERS_H

#include "cubin/image.h"

struct parameter {
    uint64_t ordinal;
    uint32_t offset, size; // the offset is from the first parameter
};

struct parameter_layout {
    bool known;
    uint32_t bank_offset;               // of the first parameter, in constant bank 0
    ARRAY(struct parameter) parameters; // by ordinal; the caller frees the items
};

struct parameter_layout kernel_parameters(const struct image *image, const struct symbol *kernel);

#endif
