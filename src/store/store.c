// A plain file that is mapped is viewed where it lies. Left alone, the mapping would grow as large as
// everything ever read, so pages are given back behind a window of recent chunks. All else goes through a
// cache of blocks.
#include "store/store.h"

#include "base/map.h"
#include "packed.h"
#include "store/blocks.h"
#include "store/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CHUNK_SIZE = 2 << 20, WINDOW_CHUNKS = 4, CACHED_BLOCKS = 8, PLAIN_BLOCK_SIZE = 16 << 10 };

struct cached_block {
    uint64_t number; // counted from 1; 0 for none
    uint8_t *bytes;
    bool is_sound;
};

struct store {
    struct input_file *file;
    const uint8_t *in_place; // the mapping of a plain file, or NULL
    uint64_t size, block_size;
    struct packed_index index; // zero for a plain file
    bool is_shared;
    struct damage *damage;

    uint64_t window[WINDOW_CHUNKS];           // chunk numbers, latest first
    struct cached_block cache[CACHED_BLOCKS]; // latest first
    void *fetched;                            // the latest view of a file that is not mapped
    void *joined;                             // the latest view that spans blocks
    struct map pins;
    failure *loss; // the first read that failed
};

static void enter_chunk(struct store *store, uint64_t chunk)
{
    size_t slot = 0;
    while (slot < WINDOW_CHUNKS - 1 && store->window[slot] != chunk)
        slot++;
    if (store->window[slot] != chunk) {
        uint64_t start = store->window[slot] * CHUNK_SIZE;
        madvise((void *)(store->file->mapping + start), MIN((uint64_t)CHUNK_SIZE, store->file->size - start),
                MADV_DONTNEED);
    }
    memmove(store->window + 1, store->window, slot * sizeof store->window[0]);
    store->window[0] = chunk;
}

static const uint8_t *view_mapping(struct store *store, uint64_t offset, uint64_t size)
{
    for (uint64_t chunk = offset / CHUNK_SIZE; size && chunk * CHUNK_SIZE < offset + size; chunk++)
        if (chunk != store->window[0])
            enter_chunk(store, chunk);
    return store->file->mapping + offset;
}

static bool read_file(struct store *store, uint64_t offset, uint64_t size, void *buffer)
{
    if (!store->loss)
        store->loss = file_read(store->file, offset, size, buffer);
    if (store->loss && store->damage)
        damage_note(store->damage, "%s", store->loss->message);
    return !store->loss;
}

// The bytes as they lie in the file; empty if they cannot be read.
static struct span view_file(struct store *store, uint64_t offset, uint64_t size)
{
    if (!range_fits(offset, size, store->file->size))
        return (struct span){0};
    if (store->file->mapping)
        return (struct span){view_mapping(store, offset, size), size};
    free(store->fetched);
    store->fetched = heap_bytes(size + 1);
    return store->fetched && read_file(store, offset, size, store->fetched)
               ? (struct span){store->fetched, size}
               : (struct span){0};
}

static bool read_index(struct store *store)
{
    uint64_t end = store->file->size, size = sizeof(struct packed_trailer);
    struct cursor start = cursor_at(view_file(store, 0, sizeof(uint32_t)), 0);
    if (cursor_u32(&start) != LZ4_FRAME_MAGIC)
        return false;
    size = packed_index_size(view_file(store, end - size, size));
    return packed_read_index(view_file(store, end - size, size), end, &store->index);
}

failure *store_open_descriptor(int descriptor, struct store **out)
{
    struct store *store = heap_alloc(1, sizeof *store);
    if (!store)
        return fail_memory();
    failure *error = file_open(descriptor, &store->file);
    if (error) {
        free(store);
        return error;
    }
    bool is_packed = read_index(store);
    store->in_place = is_packed ? NULL : store->file->mapping;
    store->size = is_packed ? store->index.original_size : store->file->size;
    store->block_size = is_packed ? PACKED_BLOCK_SIZE : PLAIN_BLOCK_SIZE;
    *out = store;
    return NULL;
}

failure *store_open(const char *path, struct store **out)
{
    // The path may come from a core, and merely opening a device can act on it.
    failure *error = file_check_kind(path);
    if (error)
        return error;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fail_errno("cannot open it");
    error = store_open_descriptor(descriptor, out);
    close(descriptor);
    return error;
}

struct store *store_share(const struct store *store, struct damage *damage)
{
    struct store *shared = heap_bytes(sizeof *shared);
    if (shared)
        *shared = (struct store){store->file, store->in_place, store->size, store->block_size, store->index,
                                 true,        damage};
    return shared;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    if (!store->is_shared) {
        file_close(store->file);
        free(store->index.offsets);
    }
    for (size_t i = 0; i < CACHED_BLOCKS; i++)
        free(store->cache[i].bytes);
    free(store->fetched);
    free(store->joined);
    failure_free(store->loss);
    map_free(&store->pins, free);
    free(store);
}

void store_log_to(struct store *store, struct damage *damage)
{
    store->damage = damage;
}

uint64_t store_size(const struct store *store)
{
    return store->size;
}

bool store_is_packed(const struct store *store)
{
    return store->index.offsets != NULL;
}

failure *store_loss(const struct store *store)
{
    return store->loss ? failure_copy(store->loss) : NULL;
}

failure *store_check(const struct store *store)
{
    return store->loss ? store_loss(store) : file_check(store->file);
}

static bool unpack_block(struct store *store, uint64_t number, void *bytes, size_t size)
{
    const uint64_t *offsets = store->index.offsets + number;
    if (packed_read_block(view_file(store, offsets[0], offsets[1] - offsets[0]), bytes, size))
        return true;
    if (store->damage && !store->loss)
        damage_note(
            store->damage,
            "a block of the packed file is damaged: up to 256 KiB of the core are lost, from byte %" PRIu64,
            number * PACKED_BLOCK_SIZE);
    return false;
}

static void load_block(struct store *store, uint64_t number, struct cached_block *block)
{
    uint64_t first = number * store->block_size, size = MIN(store->size - first, store->block_size);
    block->number = number + 1;
    block->bytes = block->bytes ? block->bytes : heap_bytes(store->block_size + 1);
    block->is_sound =
        block->bytes && (store_is_packed(store) ? unpack_block(store, number, block->bytes, size)
                                                : read_file(store, first, size, block->bytes));
}

static const uint8_t *view_block(struct store *store, uint64_t number)
{
    struct cached_block *cache = store->cache;
    size_t slot = 0;
    while (slot < CACHED_BLOCKS - 1 && cache[slot].number != number + 1)
        slot++;
    if (slot) {
        struct cached_block block = cache[slot];
        if (block.number != number + 1)
            load_block(store, number, &block);
        memmove(cache + 1, cache, slot * sizeof *cache);
        cache[0] = block;
    }
    return cache->is_sound ? cache->bytes : NULL;
}

// Both sizes of a block are powers of two.
static uint64_t within_block(const struct store *store, uint64_t offset)
{
    return offset & (store->block_size - 1);
}

bool store_read(struct store *store, uint64_t offset, uint64_t size, void *buffer)
{
    if (!range_fits(offset, size, store->size))
        return false;
    if (store->in_place && size && size < CHUNK_SIZE)
        return memcpy(buffer, view_mapping(store, offset, size), size) != NULL;
    if (size >= store->block_size && !store->in_place && !store_is_packed(store))
        return read_file(store, offset, size, buffer);
    for (uint64_t done = 0, part; done < size; done += part) {
        part = MIN(store->block_size - within_block(store, offset + done), size - done);
        const uint8_t *bytes = store_view(store, offset + done, part);
        if (!bytes)
            return false;
        memcpy((char *)buffer + done, bytes, part);
    }
    return true;
}

static void *copy_out(struct store *store, uint64_t offset, uint64_t size)
{
    void *copy = heap_bytes(size + 1);
    if (copy && store_read(store, offset, size, copy))
        return copy;
    free(copy);
    return NULL;
}

const uint8_t *store_view(struct store *store, uint64_t offset, uint64_t size)
{
    if (!range_fits(offset, size, store->size))
        return NULL;
    if (store->in_place)
        return view_mapping(store, offset, size);
    if (size && within_block(store, offset) + size <= store->block_size) {
        const uint8_t *block = view_block(store, offset / store->block_size);
        return block ? block + within_block(store, offset) : NULL;
    }
    free(store->joined);
    return store->joined = copy_out(store, offset, size);
}

const uint8_t *store_pin(struct store *store, uint64_t offset, uint64_t size)
{
    if (!range_fits(offset, size, store->size))
        return NULL;
    if (store->in_place)
        return store->in_place + offset;
    uint64_t key[] = {offset, size};
    void *copy = map_get(&store->pins, key, sizeof key);
    if (copy || !(copy = copy_out(store, offset, size)))
        return copy;
    if (size == store->size)
        file_stop_watching(store->file);
    if (map_put(&store->pins, key, sizeof key, copy))
        return copy;
    free(copy);
    return NULL;
}

void store_release(struct store *store)
{
    if (store->file->mapping)
        madvise((void *)store->file->mapping, store->file->size, MADV_DONTNEED);
}

void store_prefetch(const struct store *store, uint64_t offset)
{
    if (offset < store->size && store->in_place)
        __builtin_prefetch(store->in_place + offset);
}
