#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

static const failure out_of_memory = {CUDBGCORE_NO_MEMORY, "out of memory"};

failure *fail_memory(void)
{
    heap_note(true);
    return (failure *)&out_of_memory;
}

failure *unless_out_of_memory(failure *error)
{
    if (!heap_ran_out())
        return error;
    failure_free(error);
    return fail_memory();
}

static PRINTF_LIKE(2, 0) failure *fail_list(enum cudbgcore_code code, const char *format, va_list arguments)
{
    char *message;
    failure *error = malloc(sizeof *error);
    if (!error || vasprintf(&message, format, arguments) < 0) {
        free(error);
        return fail_memory();
    }
    *error = (failure){code, message};
    return error;
}

failure *fail(enum cudbgcore_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    failure *error = fail_list(code, format, arguments);
    va_end(arguments);
    return error;
}

failure *fail_errno(const char *format, ...)
{
    if (errno == ENOMEM)
        return fail_memory();
    char buffer[128];
    const char *reason = strerror_r(errno, buffer, sizeof buffer);
    va_list arguments;
    va_start(arguments, format);
    failure *action = fail_list(CUDBGCORE_IO, format, arguments);
    va_end(arguments);
    failure *error = fail(action->code, "%s: %s", action->message, reason);
    failure_free(action);
    return error;
}

failure *fail_within(failure *cause, const char *place)
{
    if (!cause || cause == &out_of_memory)
        return cause;
    failure *error = fail(cause->code, "%s: %s", place, cause->message);
    failure_free(cause);
    return error;
}

failure *fail_quoting(failure *error, const char *quote, size_t mark, size_t place)
{
    if (quote && error != &out_of_memory)
        *error = (failure){error->code, error->message, heap_checked(strdup(quote)), mark, place};
    return error;
}

failure *failure_copy(const failure *error)
{
    return fail_quoting(fail(error->code, "%s", error->message), error->quote, error->mark, error->place);
}

void failure_free(failure *error)
{
    if (error && error != &out_of_memory) {
        free((char *)error->message);
        free((char *)error->quote);
        free(error);
    }
}
