// Where a file's bytes come from: a plain file, or a packed one. Readers ask for ranges, and only the latest
// few stay in memory.
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "base/cursor.h"
#include "base/damage.h"

struct store;

// For a regular file. unwrap.h reads all else.
failure *store_open(const char *path, struct store **out);
// The descriptor stays the caller's.
failure *store_open_descriptor(int descriptor, struct store **out);
// The same bytes for another thread, or NULL when memory runs out. Close it before the original.
struct store *store_share(const struct store *store, struct damage *damage);
// Accepts NULL.
void store_close(struct store *store);
// Where reads that fail are noted.
void store_log_to(struct store *store, struct damage *damage);
uint64_t store_size(const struct store *store);
bool store_is_packed(const struct store *store);
// Why a read has failed, if the file was cut or rewritten while open, or the system could not read it.
failure *store_loss(const struct store *store);
// The same, but it also looks at the file anew.
failure *store_check(const struct store *store);

// The functions below give NULL or false for a range that is not all in the file, is in a damaged block, or
// can no longer be read.

// Valid until the next call on this store. Meant for ranges of up to a few hundred KiB.
const uint8_t *store_view(struct store *store, uint64_t offset, uint64_t size);
bool store_read(struct store *store, uint64_t offset, uint64_t size, void *buffer);
// Valid until the store is closed.
const uint8_t *store_pin(struct store *store, uint64_t offset, uint64_t size);
// Gives back the memory that holds what was read so far. What is pinned stays valid.
void store_release(struct store *store);
// A hint that the range is about to be read.
void store_prefetch(const struct store *store, uint64_t offset);

// The whole file, pinned; empty if it cannot be.
static inline struct span store_whole(struct store *store)
{
    const uint8_t *bytes = store_pin(store, 0, store_size(store));
    return (struct span){bytes, bytes ? store_size(store) : 0};
}

#endif
