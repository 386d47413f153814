// Text that is wanted as a string, and not on a terminal.
#ifndef VIEW_CAPTURE_H
#define VIEW_CAPTURE_H

#include "view/output.h"

struct capture {
    struct output output;
    char *bytes;
    size_t length;
};

// The capture must stay where it is. NULL without memory; it must be ended either way. `sources` may be NULL
// if no source line is put.
struct output *capture_begin(struct capture *capture, struct program *program, struct sources *sources);
// The caller frees the string, which is NULL without memory.
char *capture_end(struct capture *capture);

#endif
