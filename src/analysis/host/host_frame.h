// One frame of a host stack, native or Python.
#ifndef ANALYSIS_HOST_HOST_FRAME_H
#define ANALYSIS_HOST_HOST_FRAME_H

#include "core/host_record.h"
#include "cubin/names.h"

// Pointers are NULL for what is unknown.
struct host_frame {
    const struct frame_row *row;
    const struct names *names;
    const char *file, *module, *build_id;
    uint64_t offset; // of the PC in the module's file
    bool is_library;
    bool is_python; // it has no PC and no module
};

#endif
