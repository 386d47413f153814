#include "triage/inquiry.h"

void inquiry_add_evidence(struct inquiry *inquiry, struct peer *peer, struct evidence evidence)
{
    if (!peer->evidence)
        peer->evidence = ARENA_NEW(&inquiry->triage->arena, struct evidence, MOST_EVIDENCE);
    if (!peer->evidence || peer->evidence_count == MOST_EVIDENCE)
        return;
    inquiry->suspected += peer->evidence_count == 0;
    peer->evidence[peer->evidence_count++] = evidence;
}

// By Boyer and Moore's method.
size_t inquiry_vote(const struct inquiry *inquiry, peer_likeness *are_alike, const struct peer **usual)
{
    size_t lead = 0, alike = 0;
    *usual = NULL;
    EACH_PEER (peer, inquiry)
        if (are_alike(peer, peer)) {
            *usual = lead ? *usual : peer;
            lead = are_alike(*usual, peer) ? lead + 1 : lead - 1;
        }
    EACH_PEER (peer, inquiry)
        alike += *usual && are_alike(*usual, peer);
    return alike;
}
