// A private file that appears under its name whole, or not at all.
#ifndef BASE_OUTPUT_FILE_H
#define BASE_OUTPUT_FILE_H

#include "base/error.h"

#include <stdio.h>

struct output_file {
    FILE *stream;
    char *path, *temporary_path;
};

failure *output_file_open(struct output_file *file, const char *path);
failure *output_file_commit(struct output_file *file);
// Discards the file unless it was committed. Accepts a zeroed one.
void output_file_close(struct output_file *file);

// A nameless file beside `path`, and so on a disk that is meant to hold data of its size.
failure *scratch_file_open(const char *path, FILE **out);

#endif
