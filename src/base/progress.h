// How long work tells its caller where it stands.
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include <stdint.h>

// `total` is 0 when unknown. Called often, and never by two threads at once.
typedef void progress_report(const char *activity, uint64_t done, uint64_t total);

static inline void progress_tell(progress_report *report, const char *activity, uint64_t done, uint64_t total)
{
    if (report)
        report(activity, done, total);
}

#endif
