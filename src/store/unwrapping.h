// What a caller asks of unwrapping.
#ifndef STORE_UNWRAPPING_H
#define STORE_UNWRAPPING_H

#include "base/progress.h"
#include "store/store.h"

struct entry;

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

#endif
