// A GPU core together with the ordinary core of its process.
#ifndef HOST_PAIR_H
#define HOST_PAIR_H

#include "core/core.h"
#include "host/host_core.h"

// Opens the host core, refuses it unless it is of the same process, and lets the GPU core read pinned and
// managed memory from it. Zero `host` first, and close it whatever the result.
failure *host_core_pair(const char *path, struct unwrapping how, struct core *core, struct host_core *host);

#endif
