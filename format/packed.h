// The packed container. packed.md is the specification.
#ifndef FORMAT_PACKED_H
#define FORMAT_PACKED_H

#include <stdint.h>

#define LZ4_FRAME_MAGIC 0x184D2204U
#define INDEX_FRAME_MAGIC 0x184D2A5CU
#define PACKED_MAGIC UINT64_C(0x31646b6370676463) // "cdgpckd1"
// In a block's size word: its bytes are stored as they are.
#define BLOCK_IS_STORED 0x80000000U

enum {
    PACKED_VERSION = 1,
    FRAME_HEADER_SIZE = 7,
    FRAME_FLAGS = 0x74,      // version 1, independent blocks, block checksums, a content checksum
    FRAME_BLOCK_CODE = 0x50, // 256 KiB
    PACKED_BLOCK_SIZE = 256 << 10,
    BLOCK_FRAMING = 8, // its size word and its checksum
};

// The last bytes of the file, after each block's size word.
struct packed_trailer {
    uint64_t original_size;
    uint32_t block_size, block_count;
    uint32_t version;
    uint32_t checksum; // XXH32 of the size words and of the fields above
    uint64_t magic;
};

_Static_assert(sizeof(struct packed_trailer) == 32, "layout");

#endif
