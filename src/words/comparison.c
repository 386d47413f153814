#include "words/comparison.h"

#include "base/phrase.h"
#include "words/hang.h"
#include "words/wait.h"

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[OUTCOMES] = {"fault",        "idle",  "stuck", "unsure",   "only_running",
                                                "partly_stuck", "moved", "alike", "different"};
    return names[outcome];
}

const char *movement_name(enum movement movement)
{
    static const char *const names[MOVEMENTS] = {"none", "unknown", "registers", "values", "place", "gone"};
    return names[movement];
}

void add_outcome(struct text *text, const struct comparison *comparison)
{
    static const char *const phrases[OUTCOMES] = {
        [OUTCOME_FAULT] = "Not a hang: a core has a fault, which inspect explains",
        [OUTCOME_IDLE] = "Idle: no thread runs in either core, so look at the host",
        [OUTCOME_STUCK] = "Stuck: no thread has moved",
        [OUTCOME_UNSURE] = "Unsure: no thread is seen to differ, but the cores tell too little",
        [OUTCOME_ONLY_RUNNING] =
            "Slow, or in an endless loop: only running threads have moved, and none has ended",
        [OUTCOME_PARTLY_STUCK] = "Partly stuck: some threads have moved on",
        [OUTCOME_MOVED] = "Not stuck: the work has moved on",
        [OUTCOME_ALIKE] = "Two processes that are alike: the same threads are at the same places",
        [OUTCOME_DIFFERENT] = "Two processes that differ"};
    struct optional seconds = comparison_seconds(comparison);
    text_add(text, phrases[comparison->outcome]);
    if (comparison->outcome == OUTCOME_PARTLY_STUCK)
        text_printf(text, ", and %s not", count_phrase(comparison->stuck_threads).text);
    if (seconds.present && seconds.value)
        text_printf(text, " (%s apart)", counted(seconds.value, "second").text);
    else if (seconds.present)
        text_add(text, " (but both cores are of the same second)");
}

struct listing {
    struct text *text;
    const char *joint; // between the two cores' values
    size_t start;
};

// `kind` is NULL for an address.
static void add_number(struct text *text, uint64_t number, const struct awaited_value *kind)
{
    if (kind)
        text_add(text, awaited_phrase(kind, number).text);
    else
        text_printf(text, "0x%" PRIx64, number);
}

static void add_pair(const struct listing *listing, const char *name, struct wait_number a,
                     struct wait_number b, const struct awaited_value *kind)
{
    if (!a.is_known)
        return;
    text_printf(listing->text, "%s%s ", listing->text->length == listing->start ? ": " : "; ", name);
    add_number(listing->text, a.value, kind);
    if (b.is_known && a.value != b.value) {
        text_add(listing->text, listing->joint);
        add_number(listing->text, b.value, kind);
    }
}

// A value that only one core has would read as unchanged.
static struct wait_number if_both(struct wait_number number, struct wait_number other, bool is_pair)
{
    return (struct wait_number){number.value, number.is_known && (other.is_known || !is_pair)};
}

static void add_values(struct text *text, const struct comparison *comparison,
                       const struct group_change *change)
{
    bool is_pair = change->groups[0] && change->most_telling <= MOVEMENT_VALUES;
    struct wait none = {0};
    const struct wait *a = &change->waits[change->groups[0] == NULL],
                      *b = is_pair ? &change->waits[1] : &none;
    const struct listing listing = {text, comparison->is_one_process ? ", then " : " in A, but in B ",
                                    text->length};
#define ADD_PAIR(name, member, kind)                                                                      \
    add_pair(&listing, name, if_both(a->member, b->member, is_pair), if_both(b->member, a->member, true), \
             kind)
    if (comparison->is_one_process)
        ADD_PAIR("address", address, NULL);
    ADD_PAIR("wanted", value.wanted, &a->value);
    ADD_PAIR("seen", value.seen, &a->value);
    ADD_PAIR("parity", parity, &none.value);
    ADD_PAIR("barrier", barrier, &none.value);
#undef ADD_PAIR
}

void add_change(struct text *text, const struct comparison *comparison, const struct group_change *change)
{
    static const char *const phrases[2][MOVEMENTS] = {{"alike", "not known to differ", "with other registers",
                                                       "with other values", "elsewhere in B", "only in A"},
                                                      {"unmoved", "not known to have moved",
                                                       "back at this place with other registers",
                                                       "with other values", "now elsewhere", "ended"}};
    size_t start = text->length;
    if (!change->groups[0])
        text_add(text, comparison->is_one_process ? "only in the later core" : "only in B");
    for (enum movement movement = 0; movement < MOVEMENTS; movement++)
        if (change->groups[0] && change->threads[movement])
            text_printf(text, "%s%s %s", text->length > start ? ", " : "",
                        change->threads[movement] == change->groups[0]->threads
                            ? "all"
                            : count_phrase(change->threads[movement]).text,
                        phrases[comparison->is_one_process][movement]);
    if (change->most_telling == MOVEMENT_PLACE && change->destination) {
        text_add(text, ": ");
        add_group_place(text, change->destination);
    } else {
        add_values(text, comparison, change);
    }
}
