// On a tagged screen, what a line says about a thread leads to that thread.
#ifndef VIEW_LINK_H
#define VIEW_LINK_H

#include "analysis/threads/census.h"
#include "view/screen.h"

// The link is the rest of the line. Nothing for a thread without a warp.
static inline void link_thread(struct screen *screen, struct thread_id id)
{
    if (screen->is_tagged && id.warp)
        fprintf(screen->stream, "\033]%" PRIu32 ".%" PRIu32 ".%" PRIu32 ".%" PRIu32 "\a",
                id.warp->block->sm->device->row.id, id.warp->block->sm->row.id, id.warp->row.id, id.lane);
}

#endif
