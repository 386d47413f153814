// What the name of a file says that it is.
#ifndef TRIAGE_FILE_NAMES_H
#define TRIAGE_FILE_NAMES_H

#include <stddef.h>

enum name_kind {
    NAMED_LIKE_CORE,    // rank3.core.gz, core.1234
    NAMED_LIKE_ARCHIVE, // job.tar.gz
    NAMED_LIKE_PACKED,  // gpu.1234.lz4
    NAMED_OTHERWISE,    // model.pt
    NAMED_BARELY,       // download, dump.7
};

enum name_kind name_kind_of(const char *path);
// Without the suffixes of compressors and archives.
size_t name_length_unwrapped(const char *path);
// Without those of cores either.
size_t name_length_of_stem(const char *path);

#endif
