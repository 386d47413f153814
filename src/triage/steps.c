// Which of the ranks in one collective waits for the earliest step.
#include "triage/inquiry.h"

// NCCL counts steps for each link, and a broadcast leaves out the link into its root. So counters that are
// further apart than this many steps, which is several times what a link can buffer, say nothing.
enum { WIDEST_GAP = 64 };

struct position {
    uint64_t wanted;
    struct peer *peer;
    const struct exchange *exchange;
    const struct collective *collective;
    const struct awaited_step *step;
};

typedef ARRAY(struct position) positions;

static int compare_positions(const void *one, const void *other)
{
    const struct position *a = one, *b = other;
    return a->step->block != b->step->block ? COMPARE(a->step->block, b->step->block)
           : a->wanted != b->wanted         ? COMPARE(a->wanted, b->wanted)
                                            : COMPARE(a->peer, b->peer);
}

static void add_positions(struct peer *peer, positions *all)
{
    const struct standing *standing = &peer->record->standing;
    for (size_t i = 0; i < standing->exchange_count; i++) {
        const struct exchange *exchange = &standing->exchanges[i];
        if (!peer->collectives[i] || peer->collectives[i]->is_pairwise)
            continue;
        for (size_t j = 0; j < exchange->step_count; j++)
            ARRAY_ADD(all, ((struct position){exchange->steps[j].wanted, peer, exchange, peer->collectives[i],
                                              &exchange->steps[j]}));
        return;
    }
}

static size_t length_of_run(const struct position *first, size_t left)
{
    size_t length = 1;
    while (length < left && first[length].wanted == first->wanted)
        length++;
    return length;
}

// Those before a majority that agrees. In a ring each rank is a little ahead of the one that feeds it, and
// then only the first counts.
static size_t count_behind(const struct position *all, size_t count, bool has_every_rank)
{
    for (size_t first = 0, length; first < count; first += length)
        if (2 * (length = length_of_run(all + first, count - first)) > count)
            return first;
    bool are_steps = all->step->is_ordered || all->collective->is_nccl;
    return has_every_rank && are_steps && length_of_run(all, count) == 1 &&
           all[1].wanted - all->wanted <= WIDEST_GAP;
}

static void judge_block(struct inquiry *inquiry, const struct position *all, size_t count)
{
    size_t behind = count_behind(all, count, count == inquiry->peers.count);
    for (const struct position *one = all; one < all + behind; one++)
        if (!one->peer->evidence_count &&
            (!one->collective->is_nccl || all[behind].wanted - one->wanted <= WIDEST_GAP))
            inquiry_add_evidence(
                inquiry, one->peer,
                (struct evidence){EVIDENCE_BEHIND,
                                  {one->exchange->name, one->exchange->type, NULL, {true, one->wanted}},
                                  {.number = {true, all[behind].wanted}},
                                  count - behind,
                                  .block = {true, one->step->block},
                                  .seen = one->step->seen});
}

// Each block of a collective has links and counters of its own.
void find_behind(struct inquiry *inquiry)
{
    positions all = {0};
    EACH_PEER (peer, inquiry)
        add_positions(peer, &all);
    ARRAY_SORT(&all, compare_positions);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.items[end].step->block == all.items[first].step->block)
            end++;
        judge_block(inquiry, all.items + first, end - first);
    }
    free(all.items);
}
