// Our notes, added to the core that a driver wrote.
#ifndef LAUNCH_ANNOTATE_H
#define LAUNCH_ANNOTATE_H

#include "base/damage.h"
#include "launch/spool.h"

// A failure leaves the driver's file as it was. A damaged journal costs only what it held, and goes in
// `notices`.
failure *annotate(const struct arrival *arrival, struct damage *notices);

#endif
