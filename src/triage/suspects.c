// Which cores stand out, and why. docs/triage.md has the rules.
#include "triage/triage.h"

#include "base/phrase.h"

static void accuse(struct triage *triage, const struct core_record *record, enum suspicion kind,
                   const char *reason)
{
    if (record && reason)
        ARRAY_ADD(&triage->suspects, ((struct suspect){record, kind, reason}));
}

static size_t readable(const struct triage *triage)
{
    return triage->records.count - triage->unreadable.count;
}

// Asserts and traps are the program's own doing, wherever they happen.
static bool find_bad_gpu(struct triage *triage)
{
    const struct core_record *first = NULL, *end = triage->records.items + triage->records.count;
    bool are_unrelated = false, has_other_gpus = false;
    size_t count = 0;
    for (const struct core_record *record = triage->records.items; record < end; record++)
        if (!record->problem && record->verdict == VERDICT_FAULT) {
            first = first ? first : record;
            if (!record->gpu_pci || !same_text(record->gpu_pci, first->gpu_pci) ||
                !same_text(record->host, first->host) ||
                (!record->host && !same_text(record->node, first->node)))
                return false;
            are_unrelated |= record->kernel && first->kernel && !same_text(record->kernel, first->kernel);
            count++;
        }
    for (const struct core_record *record = triage->records.items; first && record < end; record++)
        has_other_gpus |=
            record->visible_gpus > 1 || (record->gpu_pci && (!same_text(record->gpu_pci, first->gpu_pci) ||
                                                             !same_text(record->host, first->host)));
    if (!are_unrelated || !has_other_gpus)
        return false;
    const char *reason = arena_printf(
        &triage->arena, "all %s, in different kernels, sit on one physical GPU%s",
        counted(count, "fault").text, first->host ? "" : ", if these cores are from one machine");
    for (const struct core_record *record = first; record < end; record++)
        if (!record->problem && record->verdict == VERDICT_FAULT)
            accuse(triage, record, SUSPECT_SAME_GPU, reason);
    triage->conclusion = "Test that GPU, and look for Xid errors in its machine's kernel log.";
    return true;
}

// A trap beside a real fault is usually a wait that timed out.
static void find_faulted(struct triage *triage)
{
    const struct core_record *end = triage->records.items + triage->records.count;
    enum verdict mildest = VERDICT_TRAP;
    size_t guilty = 0, kinds = 0;
    for (size_t i = 0; i < triage->buckets.count; i++)
        mildest = triage->buckets.items[i].example->verdict < VERDICT_TRAP ? VERDICT_ASSERT : mildest;
    for (size_t i = 0; i < triage->buckets.count; i++)
        if (triage->buckets.items[i].example->verdict <= mildest) {
            guilty += triage->buckets.items[i].members.count;
            kinds++;
        }
    size_t others = readable(triage) - guilty;
    if (others == 0) {
        triage->conclusion = guilty == 1  ? NULL
                             : kinds == 1 ? "No core stands out: all failed in the same way, so suspect the "
                                            "code or the input that they share."
                                          : "No core stands out: all failed, in different ways.";
        return;
    }
    const char *reason =
        arena_printf(&triage->arena, "faulted, while %s %s", counted(others, "other").text,
                     triage->faulted > guilty ? "had only a trap or no fault" : "had no fault");
    for (const struct core_record *record = triage->records.items; record < end; record++)
        if (!record->problem && record->verdict <= mildest)
            accuse(triage, record, SUSPECT_FAULTED, reason);
    triage->conclusion =
        guilty <= others
            ? "In one job, the others are probably waiting for what faulted."
            : "Most cores faulted, so suspect the code or the input that they share, and no single rank.";
}

static bool have_one_shape(const struct core_record *a, const struct core_record *b)
{
    return same_text(a->signature.exact, b->signature.exact) && a->has_exited_warps == b->has_exited_warps;
}

// Within one bucket, by Boyer and Moore's vote. Returns whether all are alike.
static bool find_odd_shape(struct triage *triage, const record_list *members)
{
    const struct core_record *usual = members->items[0];
    size_t lead = 0, alike = 0;
    for (size_t i = 0; i < members->count; i++) {
        usual = lead ? usual : members->items[i];
        lead = have_one_shape(usual, members->items[i]) ? lead + 1 : lead - 1;
    }
    for (size_t i = 0; i < members->count; i++)
        alike += have_one_shape(usual, members->items[i]);
    const char *reason = arena_printf(
        &triage->arena,
        "in the same kernel as %s, but it waits at another place, or differs in which warps have exited",
        counted(alike, "other").text);
    for (size_t i = 0; 2 * alike > members->count && i < members->count; i++)
        if (!have_one_shape(usual, members->items[i]))
            accuse(triage, members->items[i], SUSPECT_ODD_ONE, reason);
    return alike == members->count;
}

static void find_odd_ones(struct triage *triage)
{
    const struct bucket *buckets = triage->buckets.items;
    size_t most = buckets->members.count;
    bool all_alike = triage->buckets.count == 1 && find_odd_shape(triage, &buckets->members);
    for (size_t i = 1; 2 * most > readable(triage) && i < triage->buckets.count; i++) {
        const struct core_record *odd = buckets[i].example;
        const char *how = !odd->kernel                                       ? "it runs no kernel"
                          : same_text(odd->kernel, buckets->example->kernel) ? "it waits in another way"
                                                                             : "it is in another kernel";
        const char *reason = arena_printf(&triage->arena, "the odd one out: %s are alike, and %s",
                                          counted(most, "other").text, how);
        for (size_t j = 0; j < buckets[i].members.count; j++)
            accuse(triage, buckets[i].members.items[j], SUSPECT_ODD_ONE, reason);
    }
    if (triage->suspects.count)
        triage->conclusion =
            "The others are probably waiting for it. One snapshot cannot tell stuck from slow.";
    else if (readable(triage) > 1)
        triage->conclusion = all_alike ? "No core stands out: all that can be read are alike."
                                       : "No core stands out: they differ, but no kind is in the majority.";
}

// In a hang, our notes say how many ranks there should be. After a fault the others usually write no core.
static uint64_t expected_count(const struct triage *triage)
{
    const struct core_record *records = triage->records.items;
    if (triage->expected.present || triage->faulted || triage->records.count < 2)
        return triage->expected.value;
    uint64_t size = 0;
    for (size_t i = 0; i < triage->records.count; i++) {
        if (!records[i].problem &&
            (!records[i].world_size.present || (size && size != records[i].world_size.value)))
            return 0;
        size = records[i].problem ? size : records[i].world_size.value;
    }
    return size <= LIMIT_RANKS ? size : 0;
}

static void find_missing(struct triage *triage)
{
    const struct core_record *records = triage->records.items;
    size_t count = triage->records.count, next = 0;
    uint64_t expected = expected_count(triage);
    bool are_ranked =
        count == 0 || (records[count - 1].rank.present && records[count - 1].rank.value < expected);
    if (!are_ranked && count < expected)
        accuse(triage, ARENA_NEW(&triage->arena, struct core_record, 1), SUSPECT_MISSING,
               arena_printf(&triage->arena, "%" PRIu64 " of %s missing; the ranks do not say which",
                            expected - count, counted(expected, "expected core").text));
    for (uint64_t rank = 0; are_ranked && rank < expected; rank++) {
        while (next < count && records[next].rank.value < rank)
            next++;
        if (next == count || records[next].rank.value != rank)
            accuse(
                triage,
                arena_copy(&triage->arena, &(struct core_record){.rank = {true, rank}}, 1, sizeof *records),
                SUSPECT_MISSING, "no core: the process may have died first, or never reached the GPU");
    }
}

static void write_headline(struct triage *triage)
{
    struct text text = {0};
    if (triage->records.count == 0) {
        text_add(&text, "No GPU core was found");
    } else if (readable(triage) == 0) {
        text_printf(&text, "No verdict from %s", counted(triage->records.count, "core").text);
    } else {
        text_add(&text, triage->faulted ? "A fault in " : "No fault in ");
        text_add_count(&text, triage->faulted ? triage->faulted : readable(triage));
        text_printf(&text, " of %s, with %s", counted(triage->records.count, "core").text,
                    counted(triage->buckets.count, "signature").text);
    }
    size_t fresh = 0;
    for (size_t i = 0; i < triage->buckets.count; i++)
        fresh += !triage->buckets.items[i].is_known;
    if (triage->has_known && triage->buckets.count)
        text_printf(&text, " (%zu new)", fresh);
    triage->headline = text_finish(&text, &triage->arena);
}

void triage_find_suspects(struct triage *triage)
{
    write_headline(triage);
    if (triage->faulted && !find_bad_gpu(triage))
        find_faulted(triage);
    else if (!triage->faulted && triage->buckets.count)
        find_odd_ones(triage);
    size_t by_content = triage->suspects.count;
    for (size_t i = 0; i < triage->unreadable.count; i++)
        accuse(triage, triage->unreadable.items[i], SUSPECT_CUT,
               "its core is cut or unreadable, and may hide a fault");
    find_missing(triage);
    if (!by_content && triage->suspects.count)
        triage->conclusion =
            readable(triage) > 1 ? "Among the cores that can be read, none stands out." : NULL;
}
