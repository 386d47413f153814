// The exceptions, asserts and traps in a core, each with the threads that share it.
#ifndef ANALYSIS_FAULT_FAULTS_H
#define ANALYSIS_FAULT_FAULTS_H

#include "analysis/fault/assertion.h"
#include "analysis/fault/findings.h"
#include "analysis/signature.h"
#include "eval/frames.h"

enum verdict { VERDICT_FAULT, VERDICT_ASSERT, VERDICT_TRAP, VERDICT_NO_FAULT, VERDICT_UNKNOWN };

enum { MOST_PEERS = 16 };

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
    struct findings findings;
    uint32_t peers[MOST_PEERS][3]; // for a cluster fault: the blocks that it may have been aimed at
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
// Reads the focus thread's stack, variables and arguments, and words the findings.
void fault_explain(struct program *program, struct fault *fault);
const char *verdict_name(enum verdict verdict);

#endif
