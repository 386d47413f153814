// Files as they arrive: compressed, in archives, one inside another, or through a pipe. They are told by
// their content, never by their name.
#ifndef STORE_UNWRAP_H
#define STORE_UNWRAP_H

#include "store/entry.h"

struct unwrapping {
    bool (*is_wanted)(struct span start); // which entries of an archive count
    const char *chosen;                   // an entry's name, or its last parts; NULL for the only one
    uint64_t limit;                       // on all that is unpacked; 0 for LIMIT_UNPACKED_SIZE
    progress_report *progress;
    struct damage *damage;
    // Optional, for unwrap_each. Is told of the other entries, and of each archive that cannot be read to its
    // end. Without it, their problems count as damage.
    void (*pass_over)(void *context, const struct entry *entry);
};

// Sets `*is_done` to end the walk.
typedef failure *entry_visitor(void *context, struct entry *entry, bool *is_done);

// Visits the file itself, whatever it is, unless it is an archive; and then its wanted entries. "-" is
// standard input.
failure *unwrap_each(const char *path, const struct unwrapping *how, entry_visitor *visit, void *context);

// choice.c. Visits the one that is meant, and fails if there is none. That there are several may be found
// only afterwards.
failure *unwrap_one(const char *path, const struct unwrapping *how, entry_visitor *visit, void *context);
failure *unwrap_store(const char *path, const struct unwrapping *how, struct store **out);

#endif
