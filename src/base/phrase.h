// A few words that are passed by value, to be used within a printf.
#ifndef BASE_PHRASE_H
#define BASE_PHRASE_H

#include "base/util.h"

struct phrase {
    char text[96];
};
// "1,024"
struct phrase count_phrase(uint64_t count);
// "1,024 threads"
struct phrase counted(uint64_t count, const char *noun);
// "20 bytes", "34.9 GiB"
struct phrase size_phrase(uint64_t bytes);
// "0-3, 7"
struct phrase ranges_phrase(uint64_t members);

#endif
