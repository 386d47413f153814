// Who waits for whom in a hang. docs/triage.md has the rules.
#include "triage/inquiry.h"

#define ONE_SNAPSHOT " One snapshot cannot tell stuck from slow."
#define ONE_COMMUNICATOR " This assumes that they share one communicator."

// The ranks that are in a collective, or that poll in some other kernel.
struct waiters {
    size_t count, engaged; // the latter also has those that are at work on it, or stuck besides
    bool are_named;        // only ranks in a named collective count
    const struct exchange *example;
    size_t like_example;
};

static const struct collective *collective_of(struct triage *triage, const struct exchange *exchange)
{
    struct text key = {0};
    text_add(&key, exchange->name);
    text_append(&key, "", 1);
    text_add(&key, exchange->type ? exchange->type : "");
    struct collective *known = map_get(&triage->collectives, text_string(&key), key.length);
    if (!known && (known = map_put_new(&triage->collectives, text_string(&key), key.length, sizeof *known)))
        *known = collective_named(&triage->arena, exchange->name, exchange->type);
    text_free(&key);
    return known;
}

// A kernel whose name says nothing may be a collective too. So a lone rank in one that merely sounds like a
// collective does not make strays of all that poll elsewhere.
static bool find_collectives(struct inquiry *inquiry)
{
    size_t named = 0, unnamed = 0;
    bool has_nccl = false;
    EACH_PEER (peer, inquiry)
        for (size_t i = 0; i < peer->record->standing.exchange_count; i++) {
            const struct exchange *exchange = &peer->record->standing.exchanges[i];
            const struct collective *collective = peer->collectives[i] =
                collective_of(inquiry->triage, exchange);
            if (collective && exchange->polls) {
                *(collective->is_named ? &named : &unnamed) += 1;
                has_nccl |= collective->is_nccl;
            }
        }
    return has_nccl || named > 1 || (named && unnamed <= 1);
}

static bool is_stuck(const struct peer *peer)
{
    return peer->record->standing.own_work >= OWN_STUCK;
}

// The first exchange that is still in the comparison, or NULL.
static const struct exchange *exchange_of(const struct peer *peer)
{
    for (size_t i = 0; i < MOST_EXCHANGES; i++)
        if (peer->collectives[i])
            return &peer->record->standing.exchanges[i];
    return NULL;
}

static bool wait_in_one_exchange(const struct peer *a, const struct peer *b)
{
    return a->waits && b->waits && same_text(exchange_of(a)->name, exchange_of(b)->name);
}

static struct waiters find_waiters(struct inquiry *inquiry)
{
    struct waiters waiters = {.are_named = find_collectives(inquiry)};
    bool any_only_waits = false;
    EACH_PEER (peer, inquiry) {
        for (size_t i = 0; i < MOST_EXCHANGES; i++) {
            if (peer->collectives[i] && waiters.are_named && !peer->collectives[i]->is_named)
                peer->collectives[i] = NULL;
            peer->waits |= peer->collectives[i] && peer->record->standing.exchanges[i].polls;
        }
        waiters.engaged += exchange_of(peer) != NULL;
        any_only_waits |= peer->waits && !is_stuck(peer);
    }
    EACH_PEER (peer, inquiry) {
        peer->waits &= !(any_only_waits && is_stuck(peer));
        waiters.count += peer->waits;
    }
    const struct peer *usual;
    waiters.like_example = inquiry_vote(inquiry, wait_in_one_exchange, &usual);
    waiters.example = usual ? exchange_of(usual) : NULL;
    return waiters;
}

// EVIDENCE_KINDS when nothing shows that the others wait for this one.
static enum evidence_kind absence_of(const struct peer *peer, bool others_expect_it,
                                     struct usual_launches usual)
{
    const struct standing *standing = &peer->record->standing;
    if (peer->waits)
        return EVIDENCE_KINDS;
    if (is_stuck(peer))
        return standing->own_work == OWN_HOPELESS ? EVIDENCE_HOPELESS : EVIDENCE_STUCK;
    if (!others_expect_it || exchange_of(peer) || standing->own_work == OWN_UNKNOWN)
        return EVIDENCE_KINDS;
    return standing->exchange_count            ? EVIDENCE_POLLS_ALONE
           : standing->own_work == OWN_RUNNING ? EVIDENCE_RUNNING
           : has_launched_all(peer, usual)     ? EVIDENCE_KINDS
                                               : EVIDENCE_IDLE;
}

static struct evidence_side side_of(const struct exchange *exchange)
{
    return (struct evidence_side){exchange->name, exchange->type};
}

static struct evidence_side own_side(const struct peer *peer)
{
    return (struct evidence_side){peer->record->standing.own_kernel, NULL, peer->record->standing.own_place};
}

static void find_absent(struct inquiry *inquiry, const struct waiters *waiters, struct usual_launches usual)
{
    // A few ranks that poll in an unknown kernel may be spinning on a lock of their own.
    bool others_expect_it = waiters->are_named || 2 * waiters->engaged > inquiry->peers.count;
    EACH_PEER (peer, inquiry) {
        struct evidence evidence = {absence_of(peer, others_expect_it, usual), own_side(peer),
                                    .others = waiters->count};
        if (evidence.kind == EVIDENCE_POLLS_ALONE)
            evidence.own = side_of(peer->record->standing.exchanges);
        if (waiters->example && waiters->like_example == waiters->count)
            evidence.usual = side_of(waiters->example);
        if (evidence.kind != EVIDENCE_KINDS)
            inquiry_add_evidence(inquiry, peer, evidence);
    }
}

struct votes {
    const char *value;
    const struct exchange *example;
    const struct peer *latest;
    size_t count;
};

// What more than half of the ranks that say anything have in that part. `*is_tied` when they cannot agree.
static struct votes vote_on(struct inquiry *inquiry, enum collective_part part, bool *is_tied)
{
    struct map all = {0};
    struct votes most = {0};
    size_t voters = 0;
    EACH_PEER (peer, inquiry) {
        bool has_voted = false;
        for (size_t i = 0; i < MOST_EXCHANGES; i++) {
            const char *value = peer->collectives[i] ? peer->collectives[i]->parts[part] : NULL;
            struct votes *votes = value ? map_get(&all, value, strlen(value)) : NULL;
            if (value && !votes && (votes = map_put_new(&all, value, strlen(value), sizeof *votes)))
                *votes = (struct votes){value, &peer->record->standing.exchanges[i]};
            if (!votes || votes->latest == peer)
                continue;
            votes->latest = peer;
            most = ++votes->count > most.count ? *votes : most;
            has_voted = true;
        }
        voters += has_voted;
    }
    map_free(&all, NULL);
    *is_tied = voters && 2 * most.count <= voters;
    return most;
}

// False when no collective has a majority.
static bool find_other_collectives(struct inquiry *inquiry)
{
    bool is_tied = false;
    for (enum collective_part part = 0; part < COLLECTIVE_PARTS; part++) {
        struct votes most = vote_on(inquiry, part, &is_tied);
        if (is_tied)
            return false;
        EACH_PEER (peer, inquiry) {
            const struct exchange *own = exchange_of(peer);
            for (size_t i = 0; i < MOST_EXCHANGES; i++)
                if (peer->collectives[i] && peer->collectives[i]->parts[part] &&
                    !same_text(peer->collectives[i]->parts[part], most.value))
                    peer->collectives[i] = NULL;
            if (own && !exchange_of(peer) && most.example)
                inquiry_add_evidence(inquiry, peer,
                                     (struct evidence){EVIDENCE_OTHER_COLLECTIVE, side_of(own),
                                                       side_of(most.example), most.count, part});
        }
    }
    return true;
}

static int compare_camps(const void *one, const void *other)
{
    const struct camp *a = one, *b = other;
    int order = COMPARE(b->members.count, a->members.count);
    order = order ? order : compare_texts(a->exchange->name, b->exchange->name);
    return order ? order : compare_texts(a->exchange->type, b->exchange->type);
}

static void list_camps(struct inquiry *inquiry)
{
    struct job_cores *job = inquiry->job;
    struct map numbers = {0};
    EACH_PEER (peer, inquiry)
        for (size_t i = 0; i < MOST_EXCHANGES; i++) {
            if (!peer->collectives[i] || !peer->record->standing.exchanges[i].polls)
                continue;
            uintptr_t key = (uintptr_t)peer->collectives[i];
            size_t *number = map_get(&numbers, &key, sizeof key);
            if (!number && (number = map_put_new(&numbers, &key, sizeof key, sizeof *number))) {
                *number = job->camps.count;
                ARRAY_ADD(&job->camps, (struct camp){&peer->record->standing.exchanges[i]});
            }
            if (number && *number < job->camps.count)
                ARRAY_ADD(&job->camps.items[*number].members, peer->record);
        }
    map_free(&numbers, NULL);
    ARRAY_SORT(&job->camps, compare_camps);
}

// With nobody waiting for a peer, only a proof counts.
static bool find_hopeless(struct inquiry *inquiry)
{
    size_t count = 0;
    EACH_PEER (peer, inquiry)
        count += peer->record->standing.own_work == OWN_HOPELESS;
    if (count == 0 || inquiry->peers.count == 1)
        return false;
    EACH_PEER (peer, inquiry)
        if (count < inquiry->peers.count && peer->record->standing.own_work == OWN_HOPELESS)
            inquiry_add_evidence(inquiry, peer, (struct evidence){EVIDENCE_HOPELESS, own_side(peer)});
    inquiry->job->conclusion = inquiry->suspected
                                   ? "No rank waits for a peer on its GPU. Begin with that barrier."
                                   : "No core stands out: each is stuck at a barrier that can never "
                                     "open, so suspect the code or the input that they share.";
    return true;
}

static const char *compare_waiters(struct inquiry *inquiry)
{
    bool agree = find_other_collectives(inquiry);
    if (inquiry->suspected)
        return inquiry->has_all_ranks ? "A collective ends only when all of its ranks make the same call. "
                                        "Look for a branch that "
                                        "not all of them take." ONE_COMMUNICATOR
                                      : "Begin with the ranks that have no core: the others may all be "
                                        "waiting for them, in different "
                                        "communicators.";
    // A rank that is missing starves the one after it, which is then behind through no fault of its own.
    if (agree && inquiry->has_all_ranks)
        find_behind(inquiry);
    return inquiry->suspected
               ? "The others cannot go on until that step arrives. Look at the rank that waits for it, "
                 "and at the rank and the link that feed it." ONE_COMMUNICATOR ONE_SNAPSHOT
           : agree ? "No core stands out: all that wait are in the same collective, and none is known to be "
                     "behind."
                   : "No core stands out: they wait in different collectives, and none has a majority.";
}

bool judge_waiting(struct inquiry *inquiry)
{
    struct waiters waiters = find_waiters(inquiry);
    if (waiters.count == 0)
        return find_hopeless(inquiry);
    if (inquiry->peers.count == 1)
        return true;
    list_camps(inquiry);
    struct usual_launches usual = find_usual_launches(inquiry);
    const char **conclusion = &inquiry->job->conclusion;
    find_absent(inquiry, &waiters, usual);
    bool any_is_absent = inquiry->suspected;
    if (!any_is_absent && 2 * waiters.engaged <= inquiry->peers.count)
        return false;
    *conclusion =
        !any_is_absent            ? compare_waiters(inquiry)
        : inquiry->suspected == 1 ? "The others are probably waiting for it." ONE_SNAPSHOT
        : inquiry->suspected <= waiters.count
            ? "The others are probably waiting for them." ONE_SNAPSHOT
            : "Most ranks are not in the collective. Suspect what they share, or a call that only the "
              "others made." ONE_SNAPSHOT;
    // A host that waits for its GPU launches no more, so fewer launches add no suspect to a plainer cause.
    size_t before = inquiry->suspected;
    EACH_PEER (peer, inquiry)
        if (peer->evidence_count || (peer->waits && !any_is_absent))
            compare_launches(inquiry, peer, usual);
    if (!before && inquiry->suspected)
        *conclusion =
            "All ranks of a collective must launch the same calls in the same order. Look for a branch "
            "that not all of them take.";
    return true;
}
