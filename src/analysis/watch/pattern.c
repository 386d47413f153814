// Fits a value to the thread's coordinates, one axis after another. Medians keep the threads that break the
// pattern from bending it.
#include "analysis/watch/watch.h"
#include "eval/scalars.h"

enum { FEWEST_FOLLOWERS = 4, MOST_VOTES = 4096, ROUNDING_STEPS = 16 };

struct fitting {
    const struct sample **samples; // those with a finite number
    size_t count;
    bool varies[AXES];
    struct pattern *pattern;
    long double votes[MOST_VOTES];
    size_t vote_count, offers;
};

static uint32_t coordinate(const struct sample *sample, int axis)
{
    return axis < 3 ? sample->id.thread[axis] : sample->id.warp->block->row.index[axis - 3];
}

long double pattern_predict(const struct pattern *pattern, const struct sample *sample)
{
    long double value = pattern->base;
    for (int axis = 0; axis < AXES; axis++)
        if (pattern->slopes[axis] != 0)
            value += pattern->slopes[axis] * coordinate(sample, axis);
    return value;
}

static long double residue(const struct fitting *fitting, const struct sample *sample)
{
    return sample->number - pattern_predict(fitting->pattern, sample);
}

// Where the next vote goes, or NULL when it is left out. All have the same chance, and it is repeatable.
static long double *ballot(struct fitting *fitting)
{
    size_t offer = fitting->offers++;
    size_t slot = offer < MOST_VOTES ? fitting->vote_count++
                                     : (offer * UINT64_C(0x9e3779b97f4a7c15) >> 24) % (offer + 1);
    return slot < MOST_VOTES ? &fitting->votes[slot] : NULL;
}

static int compare_votes(const void *a, const void *b)
{
    return COMPARE(*(const long double *)a, *(const long double *)b);
}

static long double take_median(struct fitting *fitting)
{
    size_t count = fitting->vote_count;
    array_sort(fitting->votes, count, sizeof *fitting->votes, compare_votes);
    fitting->vote_count = fitting->offers = 0;
    return count ? fitting->votes[count / 2] : 0;
}

static bool agree_above(const struct sample *a, const struct sample *b, int axis)
{
    const struct block *one = a->id.warp->block, *other = b->id.warp->block;
    for (int higher = axis + 1; higher < (one == other ? 3 : AXES); higher++)
        if (coordinate(a, higher) != coordinate(b, higher))
            return false;
    return one->grid == other->grid;
}

// Pairs lie half a run apart, so that the rounding of floats counts for little.
static long double find_slope(struct fitting *fitting, int axis)
{
    const struct sample **samples = fitting->samples;
    for (size_t start = 0, end; start < fitting->count; start = end) {
        for (end = start + 1; end < fitting->count && agree_above(samples[start], samples[end], axis);)
            end++;
        if (coordinate(samples[start], axis) == coordinate(samples[end - 1], axis))
            continue;
        for (size_t i = start, half = (end - start) / 2; i + half < end; i++) {
            uint32_t distance = coordinate(samples[i + half], axis) - coordinate(samples[i], axis);
            long double *vote = distance ? ballot(fitting) : NULL;
            if (vote)
                *vote = (residue(fitting, samples[i + half]) - residue(fitting, samples[i])) / distance;
        }
    }
    return take_median(fitting);
}

static void fit(struct fitting *fitting, const struct float_format *format)
{
    struct pattern *pattern = fitting->pattern;
    for (int axis = 0; axis < AXES; axis++) {
        long double slope = fitting->varies[axis] ? find_slope(fitting, axis) : 0;
        pattern->slopes[axis] = format ? slope : roundl(slope);
    }
    long double *vote;
    for (size_t i = 0; i < fitting->count; i++)
        if ((vote = ballot(fitting)))
            *vote = residue(fitting, fitting->samples[i]);
    pattern->base = take_median(fitting);
    for (size_t i = 0; format && i < fitting->count; i++)
        if ((vote = ballot(fitting)))
            *vote = fabsl(fitting->samples[i]->number);
    pattern->tolerance =
        format ? ldexpl(ROUNDING_STEPS * take_median(fitting), -(int)format->mantissa_bits) : 0;
}

static void judge(struct watch *watch)
{
    struct pattern *pattern = &watch->pattern;
    long double low = INFINITY, high = -INFINITY;
    // With more breakers than this, there is no pattern whatever follows.
    for (size_t i = 0; i < watch->samples.count && pattern->breakers.count <= watch->samples.count / 4; i++) {
        const struct sample *sample = &watch->samples.items[i];
        long double expected = pattern_predict(pattern, sample);
        if (fabsl(sample->number - expected) <= pattern->tolerance) {
            pattern->followers++;
            low = MIN(low, expected);
            high = MAX(high, expected);
        } else if (sample->outcome->state == KNOWN) {
            ARRAY_ADD(&pattern->breakers, i);
        }
    }
    // Any values fit a line that rounding can hide.
    pattern->is_found = pattern->followers >= FEWEST_FOLLOWERS &&
                        pattern->followers >= 3 * pattern->breakers.count &&
                        high - low > ROUNDING_STEPS * pattern->tolerance;
}

static void add_sample(struct fitting *fitting, const struct sample *sample)
{
    fitting->samples[fitting->count++] = sample;
    for (int axis = 0; axis < AXES; axis++)
        fitting->varies[axis] |= coordinate(sample, axis) != coordinate(fitting->samples[0], axis);
}

void pattern_find(struct watch *watch)
{
    struct fitting *fitting =
        watch->statistics.finite && watch->outcomes.count > 1 ? heap_alloc(1, sizeof *fitting) : NULL;
    if (fitting && (fitting->samples = heap_alloc(watch->statistics.finite, sizeof *fitting->samples))) {
        fitting->pattern = &watch->pattern;
        for (size_t i = 0; i < watch->samples.count; i++)
            if (isfinite(watch->samples.items[i].number))
                add_sample(fitting, &watch->samples.items[i]);
        fit(fitting, float_format_of(type_resolve(watch->type)));
        judge(watch);
        free(fitting->samples);
    }
    free(fitting);
}
