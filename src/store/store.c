// A mapped file. Left alone, the mapping would grow as large as everything ever read, so pages are
// given back behind a window of recent chunks. The kernel maps them again if they are touched.
#include "store/store.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_SIZE = 2 << 20, WINDOW_CHUNKS = 4 };

struct store {
    uint8_t *bytes;
    uint64_t size;
    bool is_shared;
    uint64_t window[WINDOW_CHUNKS]; // chunk numbers, latest first
};

static failure *map_file(int descriptor, struct store *store)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return fail_errno("cannot read it");
    if (S_ISDIR(status.st_mode))
        return fail(CUDBGCORE_NOT_A_CORE, "it is a directory, not a GPU core");
    if (!S_ISREG(status.st_mode))
        return fail(CUDBGCORE_NOT_A_CORE, "it is a pipe or a device; save the core to a file first");
    if (status.st_size == 0)
        return fail(CUDBGCORE_NOT_A_CORE, "the file is empty: the dump never started, or the disk was full");
    store->size = (uint64_t)status.st_size;
    store->bytes = mmap(NULL, store->size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    return store->bytes == MAP_FAILED ? fail_errno("cannot map it") : NULL;
}

failure *store_open(const char *path, struct store **out)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fail_errno("cannot open it");
    struct store *store = calloc(1, sizeof *store);
    failure *error = store ? map_file(descriptor, store) : fail_memory();
    close(descriptor);
    if (error)
        free(store);
    else
        *out = store;
    return error;
}

struct store *store_share(const struct store *store)
{
    struct store *shared = malloc(sizeof *shared);
    if (shared)
        *shared = (struct store){.bytes = store->bytes, .size = store->size, .is_shared = true};
    return shared;
}

void store_close(struct store *store)
{
    if (store && !store->is_shared)
        munmap(store->bytes, store->size);
    free(store);
}

uint64_t store_size(const struct store *store)
{
    return store->size;
}

static void enter_chunk(struct store *store, uint64_t chunk)
{
    size_t slot = 0;
    while (slot < WINDOW_CHUNKS - 1 && store->window[slot] != chunk)
        slot++;
    if (store->window[slot] != chunk) {
        uint64_t start = store->window[slot] * CHUNK_SIZE;
        madvise(store->bytes + start, MIN((uint64_t)CHUNK_SIZE, store->size - start), MADV_DONTNEED);
    }
    memmove(store->window + 1, store->window, slot * sizeof store->window[0]);
    store->window[0] = chunk;
}

const uint8_t *store_view(struct store *store, uint64_t offset, uint64_t size)
{
    if (!range_fits(offset, size, store->size))
        return NULL;
    for (uint64_t chunk = offset / CHUNK_SIZE; size && chunk * CHUNK_SIZE < offset + size; chunk++)
        if (chunk != store->window[0])
            enter_chunk(store, chunk);
    return store->bytes + offset;
}

bool store_read(struct store *store, uint64_t offset, uint64_t size, void *buffer)
{
    if (!range_fits(offset, size, store->size))
        return false;
    for (uint64_t done = 0; done < size; done += CHUNK_SIZE) {
        uint64_t part = MIN((uint64_t)CHUNK_SIZE, size - done);
        memcpy((char *)buffer + done, store_view(store, offset + done, part), part);
    }
    return true;
}

const uint8_t *store_pin(struct store *store, uint64_t offset, uint64_t size)
{
    return range_fits(offset, size, store->size) ? store->bytes + offset : NULL;
}

void store_prefetch(const struct store *store, uint64_t offset)
{
    if (offset < store->size)
        __builtin_prefetch(store->bytes + offset);
}
