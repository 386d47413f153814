// The public functions that belong to no handle. The writer's are in writer/.
#include "base/error.h"

const char *cudbgcore_version(void)
{
    return PACKAGE_VERSION;
}

enum cudbgcore_code cudbgcore_error_code(const struct cudbgcore_error *error)
{
    return error->code;
}

const char *cudbgcore_error_message(const struct cudbgcore_error *error)
{
    return error->message;
}

void cudbgcore_error_free(struct cudbgcore_error *error)
{
    failure_free(error);
}
