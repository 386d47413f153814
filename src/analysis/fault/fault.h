// One exception, assert or trap, with the threads that share it and all that is known of its cause.
#ifndef ANALYSIS_FAULT_FAULT_H
#define ANALYSIS_FAULT_FAULT_H

#include "analysis/fault/access.h"
#include "analysis/fault/assertion.h"
#include "analysis/fault/fields.h"
#include "analysis/fault/findings.h"
#include "analysis/fault/transfer.h"
#include "analysis/signature_pair.h"
#include "cubin/label.h"
#include "eval/frames.h"

enum verdict { VERDICT_FAULT, VERDICT_ASSERT, VERDICT_TRAP, VERDICT_NO_FAULT, VERDICT_UNKNOWN };

enum { MOST_PEERS = 16 };

// The kind of access that the headline names.
struct reach {
    bool is_known;
    enum access_kind kind;
    enum access_role role;
    unsigned size;    // 0 when it is not known
    enum space space; // generic only when we cannot tell where the address leads
};

// The stack to show.
struct whereabouts {
    struct frames frames; // the inline chain at the fault, then its callers; without variables
    size_t own;           // the frame to name: the first outside the libraries, or else 0
    bool is_stop;         // the thread stopped on the same lines, so its own frames say the same and more
    bool ran_on;          // its own frames show a later place, and have something to add
};

// How the lanes of an access relate to the one most to blame. The sets have a bit for each lane.
struct lane_spread {
    bool focus_leads;   // the pattern begins with that lane, and so stands for it
    uint32_t regular;   // those that follow the pattern
    uint32_t irregular; // the others, besides that lane
    uint32_t flawed;    // empty unless they are several, but not all
};

struct fault {
    enum verdict kind;
    uint32_t code;             // as the driver recorded it; 0 for none
    uint32_t true_code;        // the same, unless the code and registers show another mistake; 0 for a trap
    const struct place *error; // NULL without an error PC
    const struct place *site;  // the trap instruction, or the assert's call; else NULL
    const struct sm *sm;
    uint64_t threads, warps; // 0 when the warp has exited
    struct thread_id first;
    struct lane focus;           // the thread most to blame; its warp is NULL when none is left
    const struct access *access; // NULL when no address is known to be involved
    struct transfer transfer;    // all the accesses of that instruction

    const struct names *kernel; // NULL when unknown
    struct label label;         // of the kernel
    struct assertion assertion;
    bool is_decoded;
    struct instruction instruction; // at the error PC
    struct signature signature;

    // Filled in by fault_explain.
    struct frames location, site_frames, frames;
    struct arguments arguments;
    const struct inferred_argument *inferred; // one for each of those; NULL when nothing was inferred
    struct whereabouts where;
    struct reach reach;
    struct lane_spread spread;
    bool has_more_threads;             // the core lacks some of those at fault
    const struct bad_index *bad_index; // NULL unless the focus lane left an array whose shape is known
    struct findings findings;          // what caused it
    struct findings address_findings;  // what is wrong with the focus lane's address
    uint32_t peers[MOST_PEERS][3];     // for a cluster fault: the blocks that it may have been aimed at
    size_t peer_count;
    bool peer_is_live;
};

struct faults {
    ARRAY(struct fault *) list; // by signature, with traps last, so that the order of threads does not matter
    bool *cohort_faulted;       // by cohort of the census
    const struct fault **cohort_faults; // likewise, which fault it is
};

// The rest is in explain.c. This fills in the kernel, the instruction and the assertion, and the label and
// signature that they give.
void fault_identify(struct program *program, struct fault *fault);
// Reads the focus thread's stack, variables and arguments, and makes the findings.
void fault_explain(struct program *program, struct fault *fault);

// Their steps, each in the file of its name.
void find_stack_overflow(struct program *program, struct fault *fault);
// Also moves the focus to the first lane that is left out.
void find_lane_mask(struct program *program, struct fault *fault);
void find_whereabouts(struct program *program, struct fault *fault);
void find_surroundings(struct program *program, struct fault *fault);

// stack_overflow.c. Whether the trap there is the one with which unoptimized code checks its stack.
bool trap_checks_stack(const struct place *trap);

static inline const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"fault", "assert", "trap", "no_fault", "unknown"};
    return names[verdict];
}

// NULL when there is no frame.
static inline const struct frame *fault_frame(const struct fault *fault)
{
    return fault->where.frames.count ? &fault->where.frames.items[fault->where.own] : NULL;
}

#endif
