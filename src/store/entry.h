// One file, with some or all wrapping off. It can be read once, from its start.
#ifndef STORE_ENTRY_H
#define STORE_ENTRY_H

#include "base/progress.h"
#include "store/store.h"

#include <stdio.h>

enum entry_kind { ENTRY_FILE, ENTRY_HARD_LINK, ENTRY_SYMBOLIC_LINK, ENTRY_ARCHIVE };

struct entry {
    const char *name;  // in its archive, after the names of the archives around that; NULL when it is in none
    struct span start; // its first bytes
    uint64_t size;     // 0 when unknown
    uint64_t position;
    enum entry_kind kind;
    const char *target;   // of a link, in the form of `name`
    bool is_decompressed; // it is all that a compressed file holds
    bool holds_wanted;    // of an archive
    // Optional. Sees all that a visitor reads.
    void (*observe)(void *observer, uint64_t position, struct span bytes);
    void *observer;

    // For the files of walk.h. The bytes come from the store if there is one, else from the source.
    struct walk *walk;
    struct entry *outer;
    unsigned depth;
    struct store *store;
    size_t (*pull)(struct entry *entry, void *buffer, size_t size); // 0 at the end
    void *source;
    uint64_t pulled;
    failure *problem;
    bool has_ended, is_visited;
};

// Short only at the end. A stream that breaks is noted as damage, and one that passes the limit fails the
// walk.
size_t entry_read(struct entry *entry, void *buffer, size_t size);
// Why it ended early or may be wrong, as far as it has been read; or NULL.
const failure *entry_problem(const struct entry *entry);
// The same as an error, after the entry's name.
failure *entry_failure(const struct entry *entry);
// Zeros take no room, where the target can seek. `target_name` is for messages.
failure *entry_copy(struct entry *entry, FILE *target, bool can_seek, const char *target_name);
// Through a nameless temporary file, unless it can be read where it is.
failure *entry_store(struct entry *entry, struct store **out);

#endif
