// The log of what could not be read. Readers note the loss here and go on with the rest, so any entry
// makes an answer partial.
#ifndef BASE_DAMAGE_H
#define BASE_DAMAGE_H

#include "base/error.h"
#include "base/limits.h"

struct damage {
    char messages[LIMIT_WARNINGS][320];
    size_t count;
};

// Repeats are dropped. Once the log is full, its last entry says that there was more.
void damage_note(struct damage *damage, const char *format, ...) PRINTF_LIKE(2, 3);
// Consumes `error`, and returns whether there was one.
bool damage_absorb(struct damage *damage, failure *error);

#endif
