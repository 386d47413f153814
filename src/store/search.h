// The files that some paths lead to.
#ifndef STORE_SEARCH_H
#define STORE_SEARCH_H

#include "base/array.h"
#include "base/error.h"
#include "base/map.h"

struct found_file {
    const char *path;
    bool is_named; // it was one of the paths itself
};

// Zero is empty.
struct search_result {
    ARRAY(struct found_file) files;
    bool has_folder;
    struct map seen; // its arena holds the paths
};

// Adds the file, or the regular files under the folder, each only once. Links are followed, except to a
// folder above them. A folder or a link that cannot be read is added as a file, so that opening it says why.
failure *search_path(const char *path, struct search_result *result);
void search_free(struct search_result *result);

#endif
