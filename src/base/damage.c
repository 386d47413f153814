#include "base/damage.h"

#include <stdarg.h>
#include <stdio.h>

void damage_note(struct damage *damage, const char *format, ...)
{
    if (damage->count == LIMIT_WARNINGS)
        return;
    char *message = damage->messages[damage->count];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof damage->messages[0], format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < damage->count; i++)
        if (strcmp(damage->messages[i], message) == 0)
            return;
    if (++damage->count == LIMIT_WARNINGS)
        snprintf(message, sizeof damage->messages[0], "there is more damage, which is not listed");
}

bool damage_absorb(struct damage *damage, failure *error)
{
    if (!error)
        return false;
    damage_note(damage, "%s", error->message);
    failure_free(error);
    return true;
}

void *damage_if_null(struct damage *damage, void *allocation)
{
    if (!allocation)
        damage_note(damage, "out of memory: parts of the answer are missing");
    return allocation;
}
