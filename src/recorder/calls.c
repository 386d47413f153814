#include "recorder/calls.h"

#include <string.h>

// A later release may give a name other arguments, and those must not be read as today's.
enum { FIRST_UNKNOWN_VERSION = 14000 };

#define DESCRIBE(name, version, per_thread, since, ...) \
    {#name, #name #version, #per_thread, since, __VA_ARGS__},
const struct call calls[CALL_COUNT] = {HOOKED_CALLS(DESCRIBE)};

struct variant call_by_symbol(const char *symbol)
{
    for (const struct call *call = calls; call < calls + CALL_COUNT; call++) {
        size_t length = strlen(call->symbol);
        if (strncmp(symbol, call->symbol, length) == 0 &&
            (!symbol[length] || strcmp(symbol + length, call->per_thread) == 0))
            return (struct variant){call, symbol[length] != 0};
    }
    return (struct variant){0};
}

struct variant call_by_name(const char *name, int version, uint64_t flags)
{
    enum { WITH_PER_THREAD_STREAM = 2 };
    const struct call *found = NULL;
    for (const struct call *call = calls; call < calls + CALL_COUNT; call++)
        if (call->since <= version && strcmp(call->name, name) == 0)
            found = call;
    return (struct variant){version < FIRST_UNKNOWN_VERSION ? found : NULL, flags & WITH_PER_THREAD_STREAM};
}
