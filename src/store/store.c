// A mapped file. Left alone, the mapping would grow as large as everything ever read, so pages are
// given back behind a window of recent chunks. The kernel maps them again if they are touched.
#include "store/store.h"

#include "base/map.h"
#include "packed.h"
#include "store/blocks.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_SIZE = 2 << 20, WINDOW_CHUNKS = 4, CACHED_BLOCKS = 8 };

struct cached_block {
    uint64_t number; // counted from 1; 0 for none
    uint8_t *bytes;
    bool is_sound;
};

struct store {
    struct span file;
    uint64_t size;
    bool is_shared;
    uint64_t window[WINDOW_CHUNKS]; // chunk numbers, latest first

    struct packed_index index; // zero for a plain file
    struct damage *damage;
    struct cached_block cache[CACHED_BLOCKS]; // latest first
    void *joined;                             // the latest view that spans blocks
    struct map pins;
};

static failure *check_regular(const struct stat *status)
{
    if (S_ISDIR(status->st_mode))
        return fail(CUDBGCORE_NOT_A_CORE, "it is a directory, not a GPU core");
    return S_ISREG(status->st_mode)
               ? NULL
               : fail(CUDBGCORE_NOT_A_CORE, "it is a pipe or a device; save it to a file first");
}

failure *store_open_descriptor(int descriptor, struct store **out)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return fail_errno("cannot read it");
    failure *error = check_regular(&status);
    if (error)
        return error;
    if (status.st_size == 0)
        return fail(CUDBGCORE_NOT_A_CORE, "the file is empty: the dump never started, or the disk was full");
    struct store *store = calloc(1, sizeof *store);
    if (!store)
        return fail_memory();
    store->file = (struct span){mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0),
                                (size_t)status.st_size};
    if (store->file.bytes == MAP_FAILED) {
        error = fail_errno("cannot map it");
        free(store);
        return error;
    }
    store->size =
        packed_read_index(store->file, &store->index) ? store->index.original_size : store->file.size;
    *out = store;
    return NULL;
}

failure *store_open(const char *path, struct store **out)
{
    // The path may come from a core, and merely opening a device can act on it.
    struct stat status;
    failure *error = stat(path, &status) == 0 ? check_regular(&status) : NULL;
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
    struct store *shared = malloc(sizeof *shared);
    if (shared)
        *shared = (struct store){store->file, store->size, true, .index = store->index, .damage = damage};
    return shared;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    if (!store->is_shared) {
        munmap((void *)store->file.bytes, store->file.size);
        free(store->index.offsets);
    }
    for (size_t i = 0; i < CACHED_BLOCKS; i++)
        free(store->cache[i].bytes);
    free(store->joined);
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

static void enter_chunk(struct store *store, uint64_t chunk)
{
    size_t slot = 0;
    while (slot < WINDOW_CHUNKS - 1 && store->window[slot] != chunk)
        slot++;
    if (store->window[slot] != chunk) {
        uint64_t start = store->window[slot] * CHUNK_SIZE;
        madvise((void *)(store->file.bytes + start), MIN((uint64_t)CHUNK_SIZE, store->file.size - start),
                MADV_DONTNEED);
    }
    memmove(store->window + 1, store->window, slot * sizeof store->window[0]);
    store->window[0] = chunk;
}

static const uint8_t *view_file(struct store *store, uint64_t offset, uint64_t size)
{
    for (uint64_t chunk = offset / CHUNK_SIZE; size && chunk * CHUNK_SIZE < offset + size; chunk++)
        if (chunk != store->window[0])
            enter_chunk(store, chunk);
    return store->file.bytes + offset;
}

static void unpack_block(struct store *store, uint64_t number, struct cached_block *block)
{
    uint64_t start = store->index.offsets[number], size = store->index.offsets[number + 1] - start,
             first = number * PACKED_BLOCK_SIZE;
    block->number = number + 1;
    block->bytes = block->bytes ? block->bytes : malloc(PACKED_BLOCK_SIZE);
    block->is_sound =
        block->bytes && packed_read_block((struct span){view_file(store, start, size), size}, block->bytes,
                                          MIN(store->size - first, (uint64_t)PACKED_BLOCK_SIZE));
    if (!block->is_sound && store->damage && damage_if_null(store->damage, block->bytes))
        damage_note(
            store->damage,
            "a block of the packed file is damaged: up to 256 KiB of the core are lost, from byte %" PRIu64,
            first);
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
            unpack_block(store, number, &block);
        memmove(cache + 1, cache, slot * sizeof *cache);
        cache[0] = block;
    }
    return cache->is_sound ? cache->bytes : NULL;
}

bool store_read(struct store *store, uint64_t offset, uint64_t size, void *buffer)
{
    if (!range_fits(offset, size, store->size))
        return false;
    for (uint64_t done = 0, part; done < size; done += part) {
        part = MIN(PACKED_BLOCK_SIZE - (offset + done) % PACKED_BLOCK_SIZE, size - done);
        const uint8_t *bytes = store_view(store, offset + done, part);
        if (!bytes)
            return false;
        memcpy((char *)buffer + done, bytes, part);
    }
    return true;
}

static void *copy_out(struct store *store, uint64_t offset, uint64_t size)
{
    void *copy = malloc(size + 1);
    if (store->damage)
        damage_if_null(store->damage, copy);
    if (copy && store_read(store, offset, size, copy))
        return copy;
    free(copy);
    return NULL;
}

const uint8_t *store_view(struct store *store, uint64_t offset, uint64_t size)
{
    if (!range_fits(offset, size, store->size))
        return NULL;
    if (!store_is_packed(store) || size == 0)
        return view_file(store, size ? offset : 0, size);
    if (offset % PACKED_BLOCK_SIZE + size <= PACKED_BLOCK_SIZE) {
        const uint8_t *block = view_block(store, offset / PACKED_BLOCK_SIZE);
        return block ? block + offset % PACKED_BLOCK_SIZE : NULL;
    }
    free(store->joined);
    return store->joined = copy_out(store, offset, size);
}

const uint8_t *store_pin(struct store *store, uint64_t offset, uint64_t size)
{
    if (!range_fits(offset, size, store->size))
        return NULL;
    if (!store_is_packed(store))
        return store->file.bytes + offset;
    uint64_t key[] = {offset, size};
    void *copy = map_get(&store->pins, key, sizeof key);
    if (copy || !(copy = copy_out(store, offset, size)) || map_put(&store->pins, key, sizeof key, copy))
        return copy;
    free(copy);
    return NULL;
}

void store_prefetch(const struct store *store, uint64_t offset)
{
    if (offset < store->size && !store_is_packed(store))
        __builtin_prefetch(store->file.bytes + offset);
}
