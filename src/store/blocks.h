// Reading a packed core in place.
#ifndef STORE_BLOCKS_H
#define STORE_BLOCKS_H

#include "base/cursor.h"

// It is never changed, so threads can share it.
struct packed_index {
    uint64_t original_size, block_count;
    uint64_t *offsets; // of each block in the file, and of the end of the last; the caller frees them
};

// Both take the last bytes of a file. The first needs the trailer, and says how many the second needs.
uint64_t packed_index_size(struct span tail);
// False unless they are a sound index.
bool packed_read_index(struct span tail, uint64_t file_size, struct packed_index *index);
// `framed` is a block from its size word to its checksum. False when it is damaged.
bool packed_read_block(struct span framed, void *bytes, size_t size);
uint32_t packed_checksum(const void *bytes, size_t size);

#endif
