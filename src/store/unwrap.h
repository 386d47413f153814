// Files as they arrive: compressed, in archives, one inside another, or through a pipe. They are told by
// their content, never by their name.
#ifndef STORE_UNWRAP_H
#define STORE_UNWRAP_H

#include "base/progress.h"
#include "store/store.h"

#include <stdio.h>

struct unwrapping {
    bool (*is_wanted)(struct span start); // which entries of an archive count
    const char *chosen;                   // an entry's name, or its last parts; NULL for the only one
    uint64_t limit;                       // on all that is unpacked; 0 for LIMIT_UNPACKED_SIZE
    progress_report *progress;
    struct damage *damage;
};

// One file, with all wrapping off. It can be read once, from its start.
struct entry {
    const char *name;  // in its archive; NULL when it is in none
    struct span start; // its first bytes
    uint64_t size;     // 0 when unknown
    uint64_t position;

    // For unwrap.c.
    struct walk *walk;
    struct store *store;
    struct archive *archive;
    int descriptor;
    bool has_ended;
};

// Sets `*is_done` to end the walk.
typedef failure *entry_visitor(void *context, struct entry *entry, bool *is_done);

// Visits the file itself, whatever it is, unless it is an archive; and then its wanted entries. "-" is
// standard input.
failure *unwrap_each(const char *path, const struct unwrapping *how, entry_visitor *visit, void *context);
// Visits the one that is meant, and fails if there is none. That there are several may be found only
// afterwards.
failure *unwrap_one(const char *path, const struct unwrapping *how, entry_visitor *visit, void *context);
failure *unwrap_store(const char *path, const struct unwrapping *how, struct store **out);

// Short only at the end. A stream that breaks is noted as damage, and one that passes the limit fails the
// walk.
size_t entry_read(struct entry *entry, void *buffer, size_t size);
// Zeros take no room, where the target can seek. `target_name` is for messages.
failure *entry_copy(struct entry *entry, FILE *target, bool can_seek, const char *target_name);
// Through a nameless temporary file, unless it can be read where it is.
failure *entry_store(struct entry *entry, struct store **out);

#endif
