// Finds the text of source lines on this machine. A core chooses the paths and our answers are passed on, so
// only this file opens a source, and it decides which may be quoted: docs/symbols.md has the rule.
#ifndef ANALYSIS_CODE_SOURCES_H
#define ANALYSIS_CODE_SOURCES_H

#include "eval/program.h"

struct sources {
    const char *const *folders; // searched before the recorded path
    size_t folder_count;
    struct map files;
    const char *first_missing; // of the files missed since sources_tell_missing
    size_t missing_count;
};

// How a file compares with what the compiler saw, from worst to best.
enum source_match { SOURCE_MISSING, SOURCE_CHANGED, SOURCE_UNCONFIRMED, SOURCE_CONFIRMED };

struct source_line {
    const char *text; // without its line ending, and not terminated; NULL when it was not found
    size_t length;
    enum source_match match;
};

// Lines that follow each other.
struct source_excerpt {
    struct site first;
    ARRAY(struct source_line) lines;
    uint32_t marked_line; // 0 for none
};

// The text lives until sources_free.
struct source_line sources_line(struct sources *sources, const struct site *site);
// Where the file was found, or NULL unless it may be quoted.
const char *sources_path(struct sources *sources, const struct source_file *wanted);
// Says why the file cannot be quoted, if it cannot. It then does not count as missed.
failure *sources_require(struct sources *sources, const struct source_file *file);
// One notice for all the files that sources_line has missed. No file is told of twice.
void sources_tell_missing(struct sources *sources, struct damage *notices);
void sources_free(struct sources *sources);

#endif
