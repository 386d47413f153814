// What a core lacks that would have helped, and the setting that supplies it.
#ifndef ANALYSIS_ADVICE_H
#define ANALYSIS_ADVICE_H

#include "analysis/fault/faults.h"
#include "analysis/hang/groups.h"

enum advice_kind {
    ADVICE_STOP_AT_ACCESS,
    ADVICE_ALLOCATION_BOUNDS,
    ADVICE_LATER_CORE,
    ADVICE_DUMP_MBARRIERS,
    ADVICE_LINES,
    ADVICE_VARIABLES,
    ADVICE_KEEP_SOURCE,
    ADVICE_CORE_BEFORE_SHRINK,
    ADVICE_DUMP_VARIABLES,
    ADVICE_DUMP_ARGUMENTS,
};

struct advice {
    enum advice_kind kind;
    const char *setting; // the compiler's switch, for the kinds that are about a build
    bool is_under_run;   // `cudbg-core run` chose what the core holds
};

// Most useful first.
struct advice_list {
    struct advice items[ADVICE_DUMP_ARGUMENTS + 1]; // at most one of each kind
    size_t count;
};

// `omissions` are the core's.
struct advice_list advice_on_fault(struct program *program, unsigned omissions, const struct fault *fault);
struct advice_list advice_on_hang(struct program *program, unsigned omissions, const groups *list);

#endif
