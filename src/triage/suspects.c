// Which cores stand out, and why. docs/triage.md has the rules.
#include "base/phrase.h"
#include "triage/inquiry.h"
#include "words/evidence.h"

void triage_accuse(struct triage *triage, struct suspect suspect)
{
    if (suspect.record && suspect.reason)
        ARRAY_ADD(&triage->suspects, suspect);
}

static void accuse(const struct inquiry *inquiry, const struct core_record *record, enum suspicion kind,
                   const char *reason)
{
    triage_accuse(inquiry->triage, (struct suspect){record, kind, reason, inquiry->number});
}

static void accuse_peer(const struct inquiry *inquiry, const struct peer *peer, const char *reason)
{
    triage_accuse(inquiry->triage, (struct suspect){peer->record, SUSPECT_ODD_ONE, reason, inquiry->number,
                                                    peer->evidence, peer->evidence_count});
}

static const char *in_job(const struct inquiry *inquiry, const char *reason)
{
    return reason && inquiry->number
               ? arena_printf(&inquiry->triage->arena, "in an earlier job (%zu of %zu), %s",
                              inquiry->triage->jobs.count - inquiry->number, inquiry->triage->jobs.count,
                              reason)
               : reason;
}

// A trap beside a real fault is usually a wait that timed out.
static void find_faulted(struct inquiry *inquiry, bool gpu_is_blamed)
{
    const struct peer *first = NULL;
    enum verdict mildest = VERDICT_TRAP;
    size_t guilty = 0;
    bool are_alike = true;
    EACH_PEER (peer, inquiry)
        mildest = peer->record->verdict < VERDICT_TRAP ? VERDICT_ASSERT : mildest;
    EACH_PEER (peer, inquiry)
        if (peer->record->verdict <= mildest) {
            first = first ? first : peer;
            are_alike &= same_text(peer->kind, first->kind);
            guilty++;
        }
    size_t others = inquiry->peers.count - guilty;
    if (others == 0) {
        inquiry->job->conclusion = guilty == 1 ? NULL
                                   : are_alike
                                       ? "No core stands out: all failed in the same way, so suspect the "
                                         "code or the input that they share."
                                       : "No core stands out: all failed, in different ways.";
        return;
    }
    const char *reason = in_job(
        inquiry, arena_printf(&inquiry->triage->arena, "faulted, while %s %s", counted(others, "other").text,
                              inquiry->faulted > guilty ? "had only a trap or no fault" : "had no fault"));
    EACH_PEER (peer, inquiry)
        if (peer->record->verdict <= mildest && !(gpu_is_blamed && may_be_hardware(peer->record)))
            accuse(inquiry, peer->record, SUSPECT_FAULTED, reason);
    inquiry->job->conclusion =
        guilty <= others
            ? "In one job, the others are probably waiting for what faulted."
            : "Most cores faulted, so suspect the code or the input that they share, and no single rank.";
}

static const char *last_part(const char *signature)
{
    const char *bar = strrchr(signature, '|');
    return bar ? bar : signature;
}

static bool have_one_kind(const struct peer *a, const struct peer *b)
{
    return same_text(a->kind, b->kind);
}

// An exact signature ends with a hash of the places that wait, in every version.
static bool have_one_shape(const struct peer *a, const struct peer *b)
{
    return same_text(last_part(a->record->signature.exact), last_part(b->record->signature.exact)) &&
           a->has_exited_warps == b->has_exited_warps;
}

enum difference { NO_KERNEL, OTHER_KERNEL, OTHER_WAIT, OTHER_SHAPE, NO_DIFFERENCE };

static enum difference difference_from(const struct peer *usual, const struct peer *peer, bool by_shape)
{
    if (by_shape || have_one_kind(usual, peer))
        return by_shape && !have_one_shape(usual, peer) ? OTHER_SHAPE : NO_DIFFERENCE;
    size_t kernels = (size_t)(last_part(peer->kind) - peer->kind);
    return !peer->record->kernel                           ? NO_KERNEL
           : strncmp(peer->kind, usual->kind, kernels + 1) ? OTHER_KERNEL
                                                           : OTHER_WAIT;
}

static void find_odd_ones(struct inquiry *inquiry)
{
    static const char *const ways[] = {"it runs no kernel", "it is in another kernel",
                                       "it waits in another way",
                                       "it waits at another place, or differs in which warps have exited"};
    const struct peer *usual;
    size_t count = inquiry->peers.count, alike = inquiry_vote(inquiry, have_one_kind, &usual);
    bool by_shape = alike == count;
    if (by_shape)
        alike = inquiry_vote(inquiry, have_one_shape, &usual);
    if (count > 1)
        inquiry->job->conclusion = alike == count ? "No core stands out: all that can be read are alike."
                                   : 2 * alike <= count
                                       ? "No core stands out: they differ, but no kind is in the majority."
                                       : "It differs from the others, which may be waiting for it. One "
                                         "snapshot cannot tell stuck from slow.";
    for (enum difference way = 0; alike < count && 2 * alike > count && way < NO_DIFFERENCE; way++) {
        const char *reason =
            in_job(inquiry, arena_printf(&inquiry->triage->arena, "the odd one out: %s are alike, and %s",
                                         counted(alike, "other").text, ways[way]));
        EACH_PEER (peer, inquiry)
            if (difference_from(usual, peer, by_shape) == way) {
                inquiry_add_evidence(inquiry, peer,
                                     (struct evidence){EVIDENCE_UNLIKE,
                                                       {peer->record->kernel, NULL, peer->record->place},
                                                       {usual->record->kernel, NULL, usual->record->place},
                                                       alike});
                accuse_peer(inquiry, peer, reason);
            }
    }
}

// Those whose first evidence is alike share a reason.
static void accuse_on_evidence(const struct inquiry *inquiry)
{
    for (enum evidence_kind kind = 0; inquiry->suspected && kind < EVIDENCE_KINDS; kind++) {
        const char *reason = NULL;
        size_t others = 0;
        EACH_PEER (peer, inquiry) {
            if (!peer->evidence_count || peer->evidence->kind != kind)
                continue;
            if (!reason || others != peer->evidence->others) {
                struct text words = {0};
                add_suspicion(&words, peer->evidence);
                reason = in_job(inquiry, text_finish(&words, &inquiry->triage->arena));
                others = peer->evidence->others;
            }
            accuse_peer(inquiry, peer, reason);
        }
    }
}

static bool are_one_process(const struct core_record *a, const struct core_record *b)
{
    return a->pid.present && b->pid.present && a->pid.value == b->pid.value && a->host &&
           same_text(a->host, b->host);
}

// Workers that a rank starts inherit its variables, and so all claim its rank and its world's size.
static bool has_repeated_rank(const record_list *members)
{
    for (size_t i = 1; i < members->count; i++) {
        const struct core_record *a = members->items[i - 1], *b = members->items[i];
        if (b->rank.present && a->rank.value == b->rank.value && !a->problem && !b->problem &&
            !are_one_process(a, b))
            return true;
    }
    return false;
}

// In a hang, our notes say how many ranks there should be. After a fault the others usually write no core.
static uint64_t expected_count(const struct inquiry *inquiry)
{
    if (inquiry->triage->expected.present && inquiry->number == 0)
        return inquiry->triage->expected.value;
    if (inquiry->faulted || inquiry->job->members.count < 2 || has_repeated_rank(&inquiry->job->members))
        return 0;
    uint64_t size = 0;
    for (size_t i = 0; i < inquiry->peers.count; i++) {
        struct optional claimed = inquiry->peers.items[i].record->world_size;
        if (!claimed.present || (size && size != claimed.value))
            return 0;
        size = claimed.value;
    }
    return size <= LIMIT_RANKS ? size : 0;
}

static void find_missing(const struct inquiry *inquiry)
{
    struct triage *triage = inquiry->triage;
    const struct core_record *const *records = inquiry->job->members.items;
    size_t count = inquiry->job->members.count, next = 0;
    uint64_t expected = expected_count(inquiry);
    bool are_ranked =
        count == 0 || (records[count - 1]->rank.present && records[count - 1]->rank.value < expected &&
                       !has_repeated_rank(&inquiry->job->members));
    if (!are_ranked && count < expected)
        accuse(inquiry, ARENA_NEW(&triage->arena, struct core_record, 1), SUSPECT_MISSING,
               in_job(inquiry,
                      arena_printf(&triage->arena, "%" PRIu64 " of %s missing; the ranks do not say which",
                                   expected - count, counted(expected, "expected core").text)));
    const char *reason =
        expected ? in_job(inquiry, "no core: the process may have died first, or never reached the GPU")
                 : NULL;
    for (uint64_t rank = 0; are_ranked && rank < expected; rank++) {
        while (next < count && records[next]->rank.value < rank)
            next++;
        if (next == count || records[next]->rank.value != rank)
            accuse(
                inquiry,
                arena_copy(&triage->arena, &(struct core_record){.rank = {true, rank}}, 1, sizeof **records),
                SUSPECT_MISSING, reason);
    }
}

// Older signatures have no labels, so where versions meet, none is compared.
static const char *without_labels(const char *signature, struct arena *arena)
{
    struct text text = {0};
    for (size_t depth = 0; *signature; signature++) {
        depth = *signature == '|' ? 0 : depth + (*signature == '[');
        text_append(&text, signature, depth == 0);
        depth -= depth && *signature == ']';
    }
    return text_finish(&text, arena);
}

// Of a process that was dumped twice in a hang, only the later core counts. NULL for the earlier.
static struct peer *seat_for(struct inquiry *inquiry, const struct core_record *record)
{
    struct peer *last = inquiry->peers.count ? &inquiry->peers.items[inquiry->peers.count - 1] : NULL;
    if (!last || !are_one_process(last->record, record) || record_has_fault(last->record) ||
        record_has_fault(record))
        return ARRAY_PUSH(&inquiry->peers);
    return compare_texts(record->time, last->record->time) > 0 ? last : NULL;
}

static void find_peers(struct inquiry *inquiry)
{
    const record_list *members = &inquiry->job->members;
    bool are_mixed = false, any_is_shrunk = false;
    for (size_t i = 0; i < members->count; i++) {
        const struct core_record *record = members->items[i];
        struct peer *peer = record->problem ? NULL : seat_for(inquiry, record);
        inquiry->unreadable += record->problem != NULL;
        if (!peer)
            continue;
        *peer = (struct peer){record, record->signature.loose, record->has_exited_warps};
        inquiry->faulted += record_has_fault(record);
        any_is_shrunk |= record->is_shrunk;
        are_mixed |= record->signature_version != inquiry->peers.items->record->signature_version;
    }
    // A shrunk core may have lost the blocks in which warps had exited.
    for (size_t i = 0; any_is_shrunk && i < inquiry->peers.count; i++)
        inquiry->peers.items[i].has_exited_warps = false;
    for (size_t i = 0; are_mixed && i < inquiry->peers.count; i++)
        inquiry->peers.items[i].kind = without_labels(inquiry->peers.items[i].kind, &inquiry->triage->arena);
}

static void judge_job(struct triage *triage, size_t number, bool gpu_is_blamed)
{
    struct inquiry inquiry = {triage, number, &triage->jobs.items[number]};
    const record_list *members = &inquiry.job->members;
    size_t before = triage->suspects.count;
    find_peers(&inquiry);
    inquiry.has_all_ranks = !inquiry.unreadable && inquiry.peers.count >= expected_count(&inquiry);
    if (inquiry.faulted)
        find_faulted(&inquiry, gpu_is_blamed);
    else if (judge_waiting(&inquiry))
        accuse_on_evidence(&inquiry);
    else
        find_odd_ones(&inquiry);
    size_t by_content = triage->suspects.count;
    const char *reason =
        inquiry.unreadable ? in_job(&inquiry, "its core is cut or unreadable, and may hide a fault") : NULL;
    for (size_t i = 0; i < members->count; i++)
        if (members->items[i]->problem)
            accuse(&inquiry, members->items[i], SUSPECT_CUT, reason);
    find_missing(&inquiry);
    if (before == by_content && by_content < triage->suspects.count && !gpu_is_blamed)
        inquiry.job->conclusion =
            inquiry.peers.count > 1 ? "Among the cores that can be read, none stands out." : NULL;
    free(inquiry.peers.items);
}

void triage_find_suspects(struct triage *triage)
{
    bool gpu_is_blamed = triage_find_bad_gpu(triage);
    for (size_t i = 0; i < triage->jobs.count; i++)
        judge_job(triage, i, gpu_is_blamed);
    const char *latest = triage->jobs.items->conclusion;
    if (gpu_is_blamed)
        triage->conclusion = "Test that GPU, and look for Xid errors in its machine's kernel log.";
    else if (triage->jobs.count == 1)
        triage->conclusion = latest;
    else
        triage->conclusion = arena_printf(
            &triage->arena, "These cores come from %s, and each is judged apart.%s%s",
            counted(triage->jobs.count, "job").text, latest ? " Of the latest: " : "", latest ? latest : "");
}
