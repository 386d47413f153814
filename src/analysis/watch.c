#include "analysis/watch.h"

#include "eval/scalars.h"

struct watching {
    struct watch *watch;
    struct probe *probe;
    char format;
    struct text key; // the state as one byte, and then the text
    // Neighbours often agree, and then the same bits need no formatting.
    const struct expression *latest_expression;
    unsigned __int128 latest_bits;
    struct outcome *latest_outcome;
};

static struct outcome *find_outcome(struct watching *watching, const struct lane *lane,
                                    const struct reading *reading)
{
    struct watch *watch = watching->watch;
    struct text *key = &watching->key;
    int state = reading->state;
    text_truncate(key, 0);
    text_add(key, "?");
    if (state == KNOWN)
        state = expression_format(reading->expression, lane, &reading->value, watching->format, key);
    if (state != KNOWN)
        text_truncate(key, 1);
    text_add(key, state == EVALUATION_FAILED ? reading->problem : "");
    if (key->failed)
        return NULL;
    key->bytes[0] = (char)('0' + state);
    struct outcome *outcome = map_get(&watch->by_text, key->bytes, key->length);
    if (outcome ||
        !(outcome = map_put_new(&watch->by_text, key->bytes, key->length, sizeof *outcome + key->length)))
        return outcome;
    *outcome =
        (struct outcome){key->length > 1 ? memcpy(outcome + 1, key->bytes + 1, key->length) : NULL, state};
    ARRAY_ADD(&watch->outcomes, outcome);
    return outcome;
}

static void file_sample(struct watch *watch, struct sample *sample)
{
    struct outcome *outcome = sample->outcome;
    size_t index = (size_t)(sample - watch->samples.items);
    if (outcome->threads++)
        watch->samples.items[outcome->last].next = index;
    else
        outcome->first = index;
    sample->begins_range =
        index == 0 || sample[-1].outcome != outcome || !thread_follows(&sample[-1].id, &sample->id);
    outcome->last = index;
    outcome->ranges += sample->begins_range;
    outcome->uncertain += sample->is_uncertain;
    watch->uncertain += sample->is_uncertain;
    watch->known += outcome->state == KNOWN;
}

static bool take_sample(void *context, const struct lane *lane)
{
    struct watching *watching = context;
    struct watch *watch = watching->watch;
    struct reading reading = probe_read(watching->probe, lane);
    unsigned __int128 bits = 0;
    const struct type *type = probe_number(watching->probe, lane, &reading, &bits);
    // A string, though, may be each thread's own.
    bool bits_decide =
        type && !(type->kind == TYPE_POINTER && type_resolve(type->target)->kind == TYPE_CHARACTER);
    if (!bits_decide || reading.expression != watching->latest_expression || bits != watching->latest_bits)
        watching->latest_outcome = find_outcome(watching, lane, &reading);
    watching->latest_expression = bits_decide ? reading.expression : NULL;
    watching->latest_bits = bits;
    struct sample *sample = watching->latest_outcome ? ARRAY_PUSH(&watch->samples) : NULL;
    if (!sample)
        return false;
    *sample =
        (struct sample){type ? number_value(type, bits) : NAN, lane_thread(lane), watching->latest_outcome};
    if (sample->outcome->state == KNOWN) {
        sample->is_uncertain = reading.value.is_uncertain;
        watch->type = watch->type ? watch->type : reading.value.type;
    }
    if (type)
        statistics_add(&watch->statistics, sample->number, watch->samples.count - 1);
    file_sample(watch, sample);
    return true;
}

static int compare_outcomes(const void *left, const void *right)
{
    const struct outcome *a = *(struct outcome *const *)left, *b = *(struct outcome *const *)right;
    return a->threads != b->threads ? COMPARE(b->threads, a->threads) : COMPARE(a->first, b->first);
}

failure *watch_take(struct probe *probe, const struct selection *selection, char format, struct watch *watch)
{
    struct watching watching = {watch, probe, format};
    failure *error = probe_check(probe, false);
    if (!error)
        error = selection_visit_lanes(probe->program->core, selection, take_sample, &watching);
    text_free(&watching.key);
    if (error)
        return error;
    ARRAY_SORT(&watch->outcomes, compare_outcomes);
    pattern_find(watch);
    return NULL;
}

void watch_free(struct watch *watch)
{
    free(watch->samples.items);
    free(watch->outcomes.items);
    free(watch->pattern.breakers.items);
    map_free(&watch->by_text, NULL);
}
