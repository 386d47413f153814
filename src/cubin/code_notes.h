// What .nv.info says of single instructions.
#ifndef CUBIN_CODE_NOTES_H
#define CUBIN_CODE_NOTES_H

#include "cubin/image.h"

struct branch_case {
    uint32_t branch, target;
};

// All are offsets in a section of code.
struct code_notes {
    ARRAY(struct branch_case) cases; // where indirect branches may lead
    ARRAY(uint32_t) spills; // the stores that move a register to the stack, and the loads that refill it
};

// Empty when they are cut, since a part of them would mislead.
struct code_notes image_code_notes(const struct image *image, const struct image_section *code);
void code_notes_free(struct code_notes *notes);

#endif
