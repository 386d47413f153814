// One expression in every thread.
#ifndef ANALYSIS_WATCH_WATCH_H
#define ANALYSIS_WATCH_WATCH_H

#include "analysis/memory/statistics.h"
#include "analysis/threads/selection.h"

// A distinct value, or a distinct reason for having none.
struct outcome {
    const char *text; // the value, or the problem; NULL for the other states
    int state;        // of a reading
    uint64_t threads, uncertain;
    size_t first, last; // samples
    size_t ranges;      // of threads that follow each other
};

struct sample {
    long double number; // NaN unless it is one
    struct thread_id id;
    struct outcome *outcome;
    size_t next; // with the same outcome; 0 for none
    bool is_number, is_uncertain;
    bool begins_range;
};

enum { AXES = 6 }; // the thread's x, y and z, and then the block's

// The value is the base, plus each coordinate times its slope.
struct pattern {
    bool is_found;
    long double base, slopes[AXES], tolerance;
    uint64_t followers;
    ARRAY(size_t) breakers; // samples
};

struct watch {
    const char *expression;
    const struct type *type;          // in the first thread with a value; NULL when there is none
    ARRAY(struct sample) samples;     // by device, grid, block and thread
    ARRAY(struct outcome *) outcomes; // most common first
    uint64_t known, uncertain;
    struct statistics statistics; // its indices are samples
    struct pattern pattern;
    struct map by_text;
};

// Zero the watch first, and free it whatever the result, before the probe.
failure *watch_take(struct probe *probe, const struct selection *selection, char format, struct watch *watch);
void watch_free(struct watch *watch);
// The last sample of the range that begins at `first`.
const struct sample *range_end(const struct watch *watch, const struct sample *first);

// pattern.c
void pattern_find(struct watch *watch);
long double pattern_predict(const struct pattern *pattern, const struct sample *sample);

#endif
