// Tells the frames of NVIDIA's header libraries from the user's own.
#ifndef ANALYSIS_LIBRARY_H
#define ANALYSIS_LIBRARY_H

#include "eval/frames.h"

// CUDA's headers and helpers, CUTLASS, Thrust, CUB, and the driver.
bool frame_is_library(const struct frame *frame);
// The count when all are library frames.
size_t first_user_frame(struct frames frames);

#endif
