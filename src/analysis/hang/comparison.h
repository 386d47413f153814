// Two cores side by side: of one process at two times, or of two ranks.
#ifndef ANALYSIS_HANG_COMPARISON_H
#define ANALYSIS_HANG_COMPARISON_H

#include "analysis/diagnosis.h"
#include "analysis/hang/launch_tally.h"

// What has become of a thread of the first core in the second.
enum movement {
    MOVEMENT_NONE,
    MOVEMENT_UNKNOWN,   // it is at the same wait, whose values are not known; or the second core may lack it
    MOVEMENT_REGISTERS, // it is at the same place, with other registers
    MOVEMENT_VALUES,    // it is at the same wait, for another address or value, or has seen another
    MOVEMENT_PLACE,
    MOVEMENT_GONE,
    MOVEMENTS
};

// A group of either core, or of both.
struct group_change {
    const struct group *groups[2]; // NULL in a core that lacks it
    uint64_t threads[MOVEMENTS];   // of the first
    enum movement most_telling;
    // Of one thread that moved in that way. A wait that is not there is zero.
    struct wait waits[2];
    const struct group *destination; // of such a thread, in the second core
};

enum outcome {
    OUTCOME_FAULT, // either core has one
    OUTCOME_IDLE,
    OUTCOME_STUCK,
    OUTCOME_UNSURE,       // nothing is seen to move, but too little is known
    OUTCOME_ONLY_RUNNING, // no wait has moved on, and no thread has ended
    OUTCOME_PARTLY_STUCK,
    OUTCOME_MOVED,
    OUTCOME_ALIKE, // these two are for two processes
    OUTCOME_DIFFERENT,
    OUTCOMES
};

struct compared_core {
    const char *path;
    const struct diagnosis *diagnosis;
    struct optional rank, time, calls;
    struct launch_tally launches;
};

struct comparison {
    struct compared_core cores[2]; // of one process, the earlier first
    bool is_one_process;
    enum outcome outcome;
    ARRAY(struct group_change) changes; // the first core's groups, and then the rest of the second's
    uint64_t new_threads;               // that only the second has
    uint64_t stuck_threads;             // of waiting groups in which none has moved
};

// Zero it, and set each core's path, diagnosis and any rank that its name gives. Free it whatever the result.
failure *compare_cores(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

// Between the dumps of one process.
static inline struct optional comparison_seconds(const struct comparison *comparison)
{
    const struct compared_core *cores = comparison->cores;
    return (struct optional){comparison->is_one_process && cores[0].time.present && cores[1].time.present,
                             cores[1].time.value - cores[0].time.value};
}

#endif
