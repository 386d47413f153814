// Tells the frames of libraries from the user's own.
#ifndef ANALYSIS_CODE_LIBRARY_H
#define ANALYSIS_CODE_LIBRARY_H

#include "eval/frames.h"

// The compilers' headers and helpers, system headers, installed packages, and the driver.
bool frame_is_library(const struct frame *frame);
// In the user's own source, and more than a shim that passes its arguments on.
bool frame_is_users_own(const struct frame *frame);
// The library's headers, cudart, the stubs of kernels, NVIDIA's libraries and the system's. Any may be NULL.
bool host_code_is_library(const char *module, const char *file, const struct names *names);
// A shim only if the user has no other frame. The count when all are library frames.
size_t first_user_frame(struct frames frames);

#endif
