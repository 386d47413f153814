// The collectives that a process has launched, from the recorder's notes.
#ifndef ANALYSIS_HANG_LAUNCH_TALLY_H
#define ANALYSIS_HANG_LAUNCH_TALLY_H

#include "eval/program.h"

enum { MOST_LAUNCH_KINDS = 26, MOST_LATEST_LAUNCHES = 512 };

struct launch_kind {
    const char *name; // the kernel's label
    const char *site; // "train.cc:88", or NULL
};

struct launch_tally {
    struct optional count; // since the process began. Without it there is nothing else
    const struct launch_kind *kinds;
    size_t kind_count;
    const char *latest; // earliest first, and a letter for each: 'a' is the first kind
    size_t latest_count;
    bool has_graphs; // it lately launched one, whose kernels are not counted
};

// It lives as long as the program.
struct launch_tally launch_tally_of(struct program *program);

// Launches are numbered from 1.
static inline uint64_t first_kept_launch(const struct launch_tally *tally)
{
    return tally->count.value - tally->latest_count + 1;
}

// NULL when it was not kept, or not made.
static inline const struct launch_kind *launch_numbered(const struct launch_tally *tally, uint64_t number)
{
    uint64_t index = number - first_kept_launch(tally);
    return index < tally->latest_count ? &tally->kinds[tally->latest[index] - 'a'] : NULL;
}

#endif
