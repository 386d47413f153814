// The exceptions, asserts and traps in a core, each with the threads that share it.
#ifndef ANALYSIS_FAULT_FAULTS_H
#define ANALYSIS_FAULT_FAULTS_H

#include "analysis/fault/access.h"
#include "analysis/fault/assertion.h"
#include "analysis/fault/findings.h"
#include "analysis/signature.h"
#include "eval/frames.h"

enum verdict { VERDICT_FAULT, VERDICT_ASSERT, VERDICT_TRAP, VERDICT_NO_FAULT, VERDICT_UNKNOWN };

enum { MOST_PEERS = 16 };

// The kind of access that the headline names.
struct reach {
    bool is_known;
    enum access_kind kind;
    unsigned size;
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
    uint32_t code;             // 0 for a trap, and when the core does not give it
    const struct place *error; // NULL without an error PC
    const struct place *site;  // the trap instruction, or the assert's call; else NULL
    const struct sm *sm;
    uint64_t threads, warps; // 0 when the warp has exited
    struct thread_id first;
    struct lane focus;           // the thread most to blame; its warp is NULL when none is left
    const struct access *access; // NULL when no address is known to be involved

    const struct names *kernel; // NULL when unknown
    struct label label;         // of the kernel
    struct assertion assertion;
    bool is_decoded;
    struct instruction instruction; // at the error PC
    struct signature signature;

    // Filled in by fault_explain.
    struct frames location, site_frames, frames;
    struct arguments arguments;
    struct whereabouts where;
    struct reach reach;
    struct lane_spread spread;
    bool has_more_threads;            // the core lacks some of those at fault
    struct findings findings;         // what caused it
    struct findings address_findings; // what is wrong with the focus lane's address
    uint32_t peers[MOST_PEERS][3];    // for a cluster fault: the blocks that it may have been aimed at
    size_t peer_count;
    bool peer_is_live;
};

struct faults {
    ARRAY(struct fault *) list; // by signature, with traps last, so that the order of threads does not matter
    bool *cohort_faulted;       // by cohort of the census
};

// Zero `faults` first, and free it whatever the result.
failure *faults_find(struct program *program, const struct census *census, struct faults *faults);
void faults_free(struct faults *faults);
// explain.c. Fills in the kernel, the instruction and the assertion, and the label and signature that they
// give.
void fault_identify(struct program *program, struct fault *fault);
// Reads the focus thread's stack, variables and arguments, and makes the findings.
void fault_explain(struct program *program, struct fault *fault);

// The steps of fault_explain, each in the file of its name.
void find_whereabouts(struct program *program, struct fault *fault);
void find_surroundings(struct program *program, struct fault *fault);

// NULL when there is no frame.
static inline const struct frame *fault_frame(const struct fault *fault)
{
    return fault->where.frames.count ? &fault->where.frames.items[fault->where.own] : NULL;
}

const char *verdict_name(enum verdict verdict);

#endif
