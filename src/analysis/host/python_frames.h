// Python frames in a host stack: where they belong among the native ones, and whose code they are.
#ifndef ANALYSIS_HOST_PYTHON_FRAMES_H
#define ANALYSIS_HOST_PYTHON_FRAMES_H

#include "analysis/host/host_frame.h"

// `frames` are the native ones and then the Python ones, each innermost first. Writes them to `merged` in the
// order of their calls, with the Python frames in place of the interpreter's, and gives their count.
size_t merge_python_frames(struct host_frame *frames, size_t count, struct host_frame *merged);
// Of the interpreter, or of an installed package.
bool is_pythons_native_code(const struct host_frame *frame);

#endif
