// The lines of a file as people save it: with any line ending, and with or without a byte order mark.
#ifndef BASE_TEXT_FILE_H
#define BASE_TEXT_FILE_H

#include "base/arena.h"
#include "base/error.h"

#include <stdio.h>

// Set the first two, and zero the rest.
struct text_file {
    FILE *stream;
    const char *name;
    size_t number; // of the latest line
    failure *error;
    char *buffer, *rest;
    size_t room;
};

// "-" is standard input.
failure *text_file_open(struct text_file *file, const char *path);
// Without the spaces around it, and valid until the next call. NULL at the end, or after an error.
const char *text_file_line(struct text_file *file);
// Gives `error`, or else the file's own.
failure *text_file_close(struct text_file *file, failure *error);

const char *skip_spaces(const char *text);
// A copy in which no-break spaces, as pasted from a web page, are spaces. NULL without memory.
char *with_plain_spaces(struct arena *arena, const char *text);

#endif
