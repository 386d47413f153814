// A running summary of numbers. Zero is empty.
#ifndef ANALYSIS_MEMORY_STATISTICS_H
#define ANALYSIS_MEMORY_STATISTICS_H

#include "base/util.h"

#include <math.h>

// A number, and the index of its first occurrence.
struct extreme {
    long double value;
    uint64_t at;
};

// All but the counts of NaNs and infinities are about the finite numbers.
struct statistics {
    uint64_t finite, zeros, nans, infinities, first_nan, first_infinity;
    struct extreme minimum, maximum;
    long double sum;
};

static inline void statistics_add(struct statistics *statistics, long double value, uint64_t index)
{
    if (isnan(value)) {
        statistics->first_nan = statistics->nans++ ? statistics->first_nan : index;
    } else if (isinf(value)) {
        statistics->first_infinity = statistics->infinities++ ? statistics->first_infinity : index;
    } else {
        if (!statistics->finite || value < statistics->minimum.value)
            statistics->minimum = (struct extreme){value, index};
        if (!statistics->finite || value > statistics->maximum.value)
            statistics->maximum = (struct extreme){value, index};
        statistics->finite++;
        statistics->zeros += value == 0;
        statistics->sum += value;
    }
}

// Of the finite ones. There must be some.
static inline double statistics_mean(const struct statistics *statistics)
{
    return (double)(statistics->sum / statistics->finite);
}

#endif
