// The life of one collector: the handshake, the events, and a dump on a fault or on request.
#ifndef COLLECTOR_PROCESS_LIFECYCLE_H
#define COLLECTOR_PROCESS_LIFECYCLE_H

#include "collector_process/duty.h"
#include "launch/collectors.h"

// For struct collectors, with a duty as the context.
void collect_from(const struct assignment *assignment, const void *duty);

#endif
