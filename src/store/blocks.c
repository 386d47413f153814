#include "store/blocks.h"

#include "base/heap.h"

#include "packed.h"

#include <lz4.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

uint32_t packed_checksum(const void *bytes, size_t size)
{
    return XXH32(bytes, size, 0);
}

// Zero unless the bytes end with one.
static struct packed_trailer read_trailer(struct span tail)
{
    struct packed_trailer trailer = {0};
    if (tail.size >= sizeof trailer)
        memcpy(&trailer, tail.bytes + tail.size - sizeof trailer, sizeof trailer);
    return trailer.magic == PACKED_MAGIC ? trailer : (struct packed_trailer){0};
}

uint64_t packed_index_size(struct span tail)
{
    return read_trailer(tail).block_count * (uint64_t)sizeof(uint32_t) + sizeof(struct packed_trailer);
}

bool packed_read_index(struct span tail, uint64_t file_size, struct packed_index *index)
{
    struct packed_trailer trailer = read_trailer(tail);
    uint64_t size = packed_index_size(tail);
    if (trailer.version != PACKED_VERSION || trailer.block_size != PACKED_BLOCK_SIZE ||
        trailer.original_size == 0 ||
        (trailer.original_size - 1) / PACKED_BLOCK_SIZE + 1 != trailer.block_count || size > tail.size)
        return false;
    size_t summed = size - sizeof trailer + offsetof(struct packed_trailer, checksum);
    if (packed_checksum(tail.bytes + tail.size - size, summed) != trailer.checksum)
        return false;
    uint64_t *offsets = heap_alloc(trailer.block_count + (size_t)1, sizeof *offsets), end = FRAME_HEADER_SIZE;
    if (!offsets)
        return false;
    struct cursor words = cursor_at(tail, tail.size - size);
    // LZ4 shrinks nothing by more than 255 to 1, so a small file cannot claim to hold a vast core.
    for (uint32_t i = 0; i < trailer.block_count; i++) {
        offsets[i] = end;
        end += (cursor_u32(&words) & ~BLOCK_IS_STORED) + BLOCK_FRAMING;
    }
    offsets[trailer.block_count] = end;
    if (end > file_size - size || trailer.original_size / 256 > end) {
        free(offsets);
        return false;
    }
    *index = (struct packed_index){trailer.original_size, trailer.block_count, offsets};
    return true;
}

bool packed_read_block(struct span framed, void *bytes, size_t size)
{
    struct cursor cursor = cursor_at(framed, 0);
    uint32_t word = cursor_u32(&cursor);
    struct span body = cursor_take(&cursor, word & ~BLOCK_IS_STORED);
    if (!body.bytes || body.size > PACKED_BLOCK_SIZE ||
        cursor_u32(&cursor) != packed_checksum(body.bytes, body.size) || cursor.overrun)
        return false;
    if (!(word & BLOCK_IS_STORED))
        return LZ4_decompress_safe((const char *)body.bytes, bytes, (int)body.size, (int)size) == (int)size;
    memcpy(bytes, body.bytes, MIN(size, body.size));
    return body.size == size;
}
