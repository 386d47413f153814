// Where a file's bytes come from. Readers ask for ranges, and only the latest few stay in memory.
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "base/cursor.h"
#include "base/error.h"

struct store;

failure *store_open(const char *path, struct store **out);
// The same bytes for another thread, or NULL when memory runs out. Close it before the original.
struct store *store_share(const struct store *store);
// Accepts NULL.
void store_close(struct store *store);
uint64_t store_size(const struct store *store);

// The functions below give NULL or false for a range that is not all in the file.

// Valid until the next call on this store. Meant for ranges of up to a few hundred KiB.
const uint8_t *store_view(struct store *store, uint64_t offset, uint64_t size);
bool store_read(struct store *store, uint64_t offset, uint64_t size, void *buffer);
// Valid until the store is closed.
const uint8_t *store_pin(struct store *store, uint64_t offset, uint64_t size);
// A hint that the range is about to be read.
void store_prefetch(const struct store *store, uint64_t offset);

#endif
