// Every rank of a group must launch the same collectives, in the same order.
#include "triage/inquiry.h"

// The first launch that both have kept and in which they differ, or 0.
static uint64_t first_difference(const struct launch_tally *a, const struct launch_tally *b, bool by_site)
{
    uint32_t are_alike[MOST_LAUNCH_KINDS] = {0};
    const struct launch_kind *one, *other;
    for (uint64_t number = MAX(first_kept_launch(a), first_kept_launch(b));
         (one = launch_numbered(a, number)) && (other = launch_numbered(b, number)); number++) {
        uint32_t *checked = &are_alike[one - a->kinds], bit = 1U << (other - b->kinds);
        if (!(*checked & bit) &&
            (!same_text(one->name, other->name) || (by_site && !same_text(one->site, other->site))))
            return number;
        *checked |= bit;
    }
    return 0;
}

static bool are_same_launches(const struct launch_tally *a, const struct launch_tally *b)
{
    return a->count.present && b->count.present && a->count.value == b->count.value &&
           (a == b || !first_difference(a, b, false));
}

static bool wait_after_same_launches(const struct peer *a, const struct peer *b)
{
    return a->waits && b->waits && are_same_launches(&a->record->launches, &b->record->launches);
}

struct usual_launches find_usual_launches(const struct inquiry *inquiry)
{
    const struct peer *usual;
    const struct launch_tally *longest = NULL;
    size_t alike = inquiry_vote(inquiry, wait_after_same_launches, &usual), voters = 0;
    EACH_PEER (peer, inquiry)
        if (wait_after_same_launches(peer, peer)) {
            voters++;
            if (!longest || peer->record->launches.count.value > longest->count.value)
                longest = &peer->record->launches;
        }
    if (2 * alike > voters)
        return (struct usual_launches){&usual->record->launches, alike, true};
    return (struct usual_launches){voters == 2 ? longest : NULL, 1};
}

bool has_launched_all(const struct peer *peer, struct usual_launches usual)
{
    return usual.is_majority && usual.tally->count.value && !usual.tally->has_graphs &&
           are_same_launches(&peer->record->launches, usual.tally);
}

static struct evidence_side side_at(const struct launch_tally *tally, uint64_t number)
{
    const struct launch_kind *kind = launch_numbered(tally, number);
    return (struct evidence_side){kind ? kind->name : NULL, NULL, kind ? kind->site : NULL, tally->count};
}

static struct evidence evidence_at(enum evidence_kind kind, const struct launch_tally *own,
                                   struct usual_launches usual, uint64_t number)
{
    return (struct evidence){kind, side_at(own, number), side_at(usual.tally, number), usual.ranks,
                             .launch = {true, number}};
}

void compare_launches(struct inquiry *inquiry, struct peer *peer, struct usual_launches usual)
{
    const struct launch_tally *own = &peer->record->launches;
    if (!usual.tally || !own->count.present)
        return;
    uint64_t made = own->count.value, expected = usual.tally->count.value,
             other = first_difference(own, usual.tally, false);
    // Two ranks that differ in more than one's being short may be two stages of a pipeline.
    if (!usual.is_majority && (other || made >= expected))
        return;
    if (other)
        inquiry_add_evidence(inquiry, peer, evidence_at(EVIDENCE_OTHER_LAUNCH, own, usual, other));
    if (made == expected)
        return;
    // Where the host's lines first part, one of them left a launch out.
    uint64_t parting = first_difference(own, usual.tally, true);
    inquiry_add_evidence(inquiry, peer,
                         evidence_at(made < expected ? EVIDENCE_FEWER_LAUNCHES : EVIDENCE_MORE_LAUNCHES, own,
                                     usual, parting ? parting : MIN(made, expected) + 1));
}
