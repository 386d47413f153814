// Errors are values: a function returns NULL on success, or an error that its caller owns.
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/heap.h"
#include "cudbg-core.h"

typedef struct cudbgcore_error {
    enum cudbgcore_code code;
    const char *message;
    const char *quote;  // of the input that it is about, or NULL
    size_t mark, place; // where it went wrong, in the quote and in the whole input
} failure;

#define NEVER_NULL __attribute__((returns_nonnull))

failure *fail(enum cudbgcore_code code, const char *format, ...) PRINTF_LIKE(2, 3) NEVER_NULL;
// Appends the text of errno.
failure *fail_errno(const char *format, ...) PRINTF_LIKE(1, 2) NEVER_NULL;
// Sets the flag of base/heap.h too.
failure *fail_memory(void) NEVER_NULL;
// Consumes `error` if memory has run out, since it may be no more than the effect of that.
failure *unless_out_of_memory(failure *error);
// Consumes `cause` and says where it happened. NULL stays NULL.
failure *fail_within(failure *cause, const char *place);
// Adds a quote to `error`.
failure *fail_quoting(failure *error, const char *quote, size_t mark, size_t place) NEVER_NULL;
failure *failure_copy(const failure *error) NEVER_NULL;
void failure_free(failure *error);

#endif
