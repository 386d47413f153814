// What is done to a core before it leaves the spool.
#ifndef LAUNCH_ANNOTATE_H
#define LAUNCH_ANNOTATE_H

#include "base/damage.h"
#include "launch/spool.h"

// A failure leaves the driver's file as it was. A damaged journal costs only what it held, and goes in
// `notices`.
failure *annotate(const struct arrival *arrival, struct damage *notices);

// Replaces the file by one whose name ends in PACKED_SUFFIX. A failure leaves it as it was.
failure *pack_arrival(const struct arrival *arrival);

#endif
