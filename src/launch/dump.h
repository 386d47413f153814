// Asking the driver for a dump, and telling when one is over.
#ifndef LAUNCH_DUMP_H
#define LAUNCH_DUMP_H

#include "base/error.h"

#include <sys/types.h>

// What the driver adds to the name under the flag gzip_compress.
#define GZIP_SUFFIX ".gz"

// Seconds to wait for a dump that shows no progress.
enum { DUMP_PATIENCE = 120 };

// The byte for a trigger pipe. The driver takes any for the first; our collector knows the second too.
enum dump_kind { DUMP_AS_DRIVER = '1', DUMP_AND_GO_ON = '+' };

// False, with errno, when no driver is reading that pipe.
bool dump_request(const char *pipe, enum dump_kind kind);
// Whether the file holds all that its section table names.
bool dump_is_whole(const char *path);
// Where it does not abort, the driver may swallow a fault. No handler runs, which could save corrupt data.
void end_for_fault(pid_t pid);
// The bytes in the files that match a shell pattern, and one more for each file.
uint64_t dump_progress(const char *pattern);

#endif
