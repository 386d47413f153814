#include "base/damage.h"

#include <stdarg.h>
#include <stdio.h>

void damage_note(struct damage *damage, const char *format, ...)
{
    // After a failed allocation, sound input can look damaged.
    if (damage->count == LIMIT_WARNINGS || heap_ran_out())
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
