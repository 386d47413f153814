// What is done to a core before it leaves the spool.
#ifndef LAUNCH_ANNOTATE_H
#define LAUNCH_ANNOTATE_H

#include "base/damage.h"
#include "launch/roster.h"

// A failure leaves the driver's file as it was. A damaged journal costs only what it held, and goes in
// `notices`.
failure *annotate(const struct arrival *arrival, const struct participant *process, struct damage *notices);

// These replace the file, and a failure leaves it as it was. The first is for one that the driver compressed.
failure *expand_arrival(const struct arrival *arrival);
failure *pack_arrival(const struct arrival *arrival);

#endif
