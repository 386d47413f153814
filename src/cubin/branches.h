// Where indirect branches may lead, as .nv.info lists it.
#ifndef CUBIN_BRANCHES_H
#define CUBIN_BRANCHES_H

#include "cubin/image.h"

// Offsets in a section of code.
struct branch_case {
    uint32_t branch, target;
};
typedef ARRAY(struct branch_case) branch_cases;

// Empty when the list is cut, since a part of it would mislead. The caller frees the items.
branch_cases image_branch_cases(const struct image *image, const struct image_section *code);

#endif
