// What a shrunk core holds.
#ifndef SHRINK_SUMMARY_H
#define SHRINK_SUMMARY_H

#include "eval/binary.h"

struct shrink_summary {
    uint64_t threads, original_threads, blocks, images, image_bytes, functions_left_out;
    uint64_t shared_bytes, local_bytes, global_bytes, parameter_bytes;
    enum debug_level debug; // the most that an image has
    bool has_host_notes;
};

#endif
