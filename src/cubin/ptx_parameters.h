// A kernel's parameters as the PTX declares them. Cubins with line information hold that text.
#ifndef CUBIN_PTX_PARAMETERS_H
#define CUBIN_PTX_PARAMETERS_H

#include "cubin/image.h"

struct ptx_parameter {
    const char *name;          // NULL for one that a compiler made up, such as kernel_param_0
    bool is_pointer, is_float; // false where the declaration does not say
};

// They live in the arena. NULL unless the image has the kernel's PTX, with that many parameters.
const struct ptx_parameter *ptx_parameters(struct arena *arena, const struct image *image,
                                           const struct symbol *kernel, size_t count);

#endif
