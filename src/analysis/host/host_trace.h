// A host stack, with the frame that its owner would call their own.
#ifndef ANALYSIS_HOST_HOST_TRACE_H
#define ANALYSIS_HOST_HOST_TRACE_H

#include "analysis/host/host_frame.h"
#include "base/text.h"
#include "eval/program.h"

struct host_trace {
    const struct host_frame *frames; // innermost first
    size_t count;
    size_t user;                     // the first frame outside libraries; the count when there is none
    const char *runtime_call;        // "cudaMalloc", when it came through cudart; else NULL
    const struct host_frame *python; // the innermost Python frame, or NULL
};

// It lives as long as the program. `kernel` names the kernel of a launch, whose stub is not the user's code.
struct host_trace host_trace(struct program *program, const struct host_record *record, stack_ref stack,
                             string_ref kernel);
// What the user called: the runtime's function, or else the driver's.
const char *host_trace_call(struct host_trace trace, const struct host_record *record, string_ref function);

// "model.cc:88"; without a line "load_model", and without a name "libmodel.so+0x1234".
void add_host_position(struct text *text, const struct host_frame *frame);
// " at model.cc:88" or " in load_model"; nothing without a frame of the user's.
void add_host_site(struct text *text, struct host_trace trace);

#endif
