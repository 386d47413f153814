// Why there are no instructions at a place.
#ifndef EVAL_MISSING_CODE_H
#define EVAL_MISSING_CODE_H

#include "eval/program.h"

// "in no image", or what is true of a core that was shrunk.
const char *no_image_words(const struct program *program);
// Fails for a place that is in no image, or whose code was left out.
failure *place_require_code(const struct program *program, const struct place *place);
size_t count_left_out_functions(const struct image *image);

#endif
