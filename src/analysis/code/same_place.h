// Whether people would tell two places apart.
#ifndef ANALYSIS_CODE_SAME_PLACE_H
#define ANALYSIS_CODE_SAME_PLACE_H

#include "eval/program.h"

static inline bool places_have_same_lines(const struct place *a, const struct place *b)
{
    bool same = a->function == b->function && a->site_count == b->site_count;
    for (size_t i = 0; same && i < a->site_count; i++)
        same = a->sites[i].names == b->sites[i].names &&
               site_position(a, &a->sites[i]) == site_position(b, &b->sites[i]);
    return same;
}

#endif
