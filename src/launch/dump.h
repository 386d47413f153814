// Asking the driver for a dump, and telling when one is over.
#ifndef LAUNCH_DUMP_H
#define LAUNCH_DUMP_H

#include "base/error.h"

// Seconds to wait for a dump that shows no progress.
enum { DUMP_PATIENCE = 120 };

// False, with errno, when no driver is reading that pipe.
bool dump_request(const char *pipe);
// Whether the file holds all that its section table names.
bool dump_is_whole(const char *path);

#endif
