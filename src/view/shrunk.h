#ifndef VIEW_SHRUNK_H
#define VIEW_SHRUNK_H

#include "shrink/shrink.h"
#include "view/output.h"

// What `shrink` wrote, and what of it may be private.
void shrunk_text(struct output *output, const char *path, uint64_t size,
                 const struct shrink_summary *summary);

#endif
