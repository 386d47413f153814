// The file that a command writes, which appears whole or not at all.
#ifndef CLI_DESTINATION_H
#define CLI_DESTINATION_H

#include "base/output_file.h"
#include "cli/options.h"

// Refuses the input itself, and without --force any file that exists, unless the input is a pipe.
failure *destination_check(const struct options *options, const char *input);
// Removes that file if a signal ends us. NULL ends the watch.
void destination_watch(const char *temporary_path);
void destination_discard(void);
// Opens an output_file, and watches it.
failure *destination_create(const char *path, bool may_replace, struct output_file *file);
// These two do the above around an output_file. "-" is standard output, and leaves `path` NULL.
failure *destination_open(const struct options *options, const char *input, struct output_file *file);
// Consumes `error`. Commits the file unless there is one, and closes it.
failure *destination_close(struct output_file *file, failure *error);

#endif
