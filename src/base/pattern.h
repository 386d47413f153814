// Tests of a name or a path.
#ifndef BASE_PATTERN_H
#define BASE_PATTERN_H

#include "base/util.h"

#include <fnmatch.h>

static inline bool ends_with(const char *text, const char *suffix)
{
    return strlen(text) >= strlen(suffix) && strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

// The shell's patterns, in a list that is NULL or ends with it. One without a slash is for the last part of
// a path.
static inline bool matches_any(const char *text, const char *const *patterns)
{
    for (; patterns && *patterns; patterns++)
        if (fnmatch(*patterns, strchr(*patterns, '/') ? text : basename(text), 0) == 0)
            return true;
    return false;
}

#endif
