// A private file that appears under its name whole, or not at all.
#ifndef BASE_OUTPUT_FILE_H
#define BASE_OUTPUT_FILE_H

#include "base/error.h"

#include <stdio.h>

struct output_file {
    FILE *stream;
    char *path, *temporary_path;
    bool may_replace; // at first, whether the name was taken when the file was opened
};

failure *output_file_open(struct output_file *file, const char *path);
// Refuses once memory has run out.
// If the name is taken and may not be replaced, the file is kept as NAME.1, and the error says so.
failure *output_file_commit(struct output_file *file);
// Discards the file unless it was committed. Accepts a zeroed one.
void output_file_close(struct output_file *file);

// Sets errno when it fails: to EEXIST if `to` is taken.
bool rename_without_replacing(const char *from, const char *to);
// A nameless file beside `path`, and so on a disk that is meant to hold data of its size.
failure *scratch_file_open(const char *path, FILE **out);
// The same in TMPDIR.
failure *temporary_file_open(FILE **out);

#endif
