// A thread that has the last word when the driver's code hangs or crashes in this process.
#ifndef COLLECTOR_PROCESS_WATCHDOG_H
#define COLLECTOR_PROCESS_WATCHDOG_H

#include "base/error.h"

// `rescue` is told "hung" or "crashed". The process ends when it returns.
failure *watchdog_start(void (*rescue)(void *context, const char *what_happened), void *context);
// Until the next call; 0 for no limit.
void watchdog_allow(double seconds);

#endif
