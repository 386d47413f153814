// The judging of one job, which suspects.c leads.
#ifndef TRIAGE_INQUIRY_H
#define TRIAGE_INQUIRY_H

#include "triage/triage.h"

enum { MOST_EVIDENCE = 4 };

// A core that gives a verdict, as it is compared with the others of its job.
struct peer {
    const struct core_record *record;
    const char *kind; // its loose signature
    bool has_exited_warps;
    bool waits;                                           // for other ranks
    const struct collective *collectives[MOST_EXCHANGES]; // of its exchanges; NULL once out of comparison
    struct evidence *evidence;                            // any makes it a suspect
    size_t evidence_count;
};

struct inquiry {
    struct triage *triage;
    size_t number;
    struct job_cores *job;
    ARRAY(struct peer) peers;
    size_t faulted, unreadable, suspected;
    bool has_all_ranks; // none is known to be missing or cut
};

#define EACH_PEER(peer, inquiry)                        \
    for (struct peer * (peer) = (inquiry)->peers.items; \
         (peer) && (peer) < (inquiry)->peers.items + (inquiry)->peers.count; (peer)++)

void inquiry_add_evidence(struct inquiry *inquiry, struct peer *peer, struct evidence evidence);
typedef bool peer_likeness(const struct peer *a, const struct peer *b);
// Gives how many are like `*usual`, which is of the majority if there is one. A peer that is not like itself
// has no vote.
size_t inquiry_vote(const struct inquiry *inquiry, peer_likeness *are_alike, const struct peer **usual);

// waiting.c. False when it is not known who waits for whom, so that only signatures are left to compare.
bool judge_waiting(struct inquiry *inquiry);
// steps.c
void find_behind(struct inquiry *inquiry);

// launch_order.c. The launches that most waiting ranks have made.
struct usual_launches {
    const struct launch_tally *tally; // NULL when there are none
    size_t ranks;
    bool is_majority; // else the longer of two
};
struct usual_launches find_usual_launches(const struct inquiry *inquiry);
bool has_launched_all(const struct peer *peer, struct usual_launches usual);
void compare_launches(struct inquiry *inquiry, struct peer *peer, struct usual_launches usual);

#endif
