// An image without the code that no kept thread is in. format/core.md says what remains.
#ifndef SHRINK_THIN_IMAGE_H
#define SHRINK_THIN_IMAGE_H

#include "base/text.h"
#include "shrink/choice.h"

// `bytes` are the binary's. `thin` stays empty when nothing is to be gained. Returns how many functions lack
// their code in what is then the better of the two.
uint64_t thin_image(struct binary *binary, struct span bytes, const struct choice *choice, struct text *thin);

#endif
