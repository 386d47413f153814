// Tests of a name or a path.
#ifndef BASE_PATTERN_H
#define BASE_PATTERN_H

#include "base/util.h"

#include <fnmatch.h>

static inline bool ends_with(const char *text, const char *suffix)
{
    return strlen(text) >= strlen(suffix) && strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

// In a UTF-8 locale fnmatch is slow, so the pattern's first literal part is looked for before it is called.
static inline bool matches_pattern(const char *text, const char *pattern)
{
    const char *literal = pattern + strspn(pattern, "*");
    return memmem(text, strlen(text), literal, strcspn(literal, "*?[\\")) && fnmatch(pattern, text, 0) == 0;
}

// The shell's patterns, in a list that is NULL or ends with it. One without a slash is for the last part of
// a path.
static inline bool matches_any(const char *text, const char *const *patterns)
{
    for (; patterns && *patterns; patterns++)
        if (matches_pattern(strchr(*patterns, '/') ? text : basename(text), *patterns))
            return true;
    return false;
}

#endif
