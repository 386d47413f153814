// Finds the text of source lines on this machine.
#ifndef ANALYSIS_SOURCES_H
#define ANALYSIS_SOURCES_H

#include "eval/program.h"

struct sources {
    const char *const *folders; // searched before the recorded path
    size_t folder_count;
    struct map files;
};

struct source_line {
    const char *text; // without its line ending, and not terminated; NULL when it was not found
    size_t length;
    bool file_changed; // its size is not what the compiler saw
};

// The text lives until sources_free.
struct source_line sources_line(struct sources *sources, const struct site *site);
void sources_free(struct sources *sources);

#endif
