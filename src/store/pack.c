// Each thread reads a batch in its turn, compresses it, and writes it in its turn.
#include "store/pack.h"

#include "base/processors.h"
#include "base/text.h"
#include "packed.h"
#include "store/blocks.h"

#include <errno.h>
#include <lz4.h>
#include <pthread.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BATCH_BLOCKS = 4, MOST_THREADS = 64 };

struct packing {
    struct entry *entry;
    FILE *target;
    progress_report *progress;
    pthread_mutex_t reading, writing;
    pthread_cond_t turn;
    uint64_t batches_read, batches_written, size;
    struct text index;
    XXH32_state_t content;
    _Atomic int error_number;
};

struct batch {
    char plain[BATCH_BLOCKS * PACKED_BLOCK_SIZE], packed[BATCH_BLOCKS * (PACKED_BLOCK_SIZE + BLOCK_FRAMING)];
    uint32_t words[BATCH_BLOCKS];
    size_t block_count, packed_size;
};

static void emit(struct packing *packing, const void *bytes, size_t size)
{
    packing->size += size;
    if (!packing->error_number && fwrite(bytes, size, 1, packing->target) != 1)
        packing->error_number = errno ? errno : EIO;
}

static void compress_block(struct batch *batch, const char *plain, size_t size)
{
    char *body = batch->packed + batch->packed_size + sizeof(uint32_t);
    uint32_t word = (uint32_t)LZ4_compress_default(plain, body, (int)size, (int)size - 1), length = word;
    if (word == 0) {
        memcpy(body, plain, size);
        length = (uint32_t)size;
        word = length | BLOCK_IS_STORED;
    }
    uint32_t checksum = packed_checksum(body, length);
    memcpy(body - sizeof word, &word, sizeof word);
    memcpy(body + length, &checksum, sizeof checksum);
    batch->words[batch->block_count++] = word;
    batch->packed_size += length + BLOCK_FRAMING;
}

static bool pack_batch(struct packing *packing, struct batch *batch)
{
    pthread_mutex_lock(&packing->reading);
    size_t size = packing->error_number ? 0 : entry_read(packing->entry, batch->plain, sizeof batch->plain);
    uint64_t number = packing->batches_read;
    packing->batches_read += size != 0;
    progress_tell(packing->progress, "packing", packing->entry->position, packing->entry->size);
    pthread_mutex_unlock(&packing->reading);
    if (size == 0)
        return false;
    batch->block_count = batch->packed_size = 0;
    for (size_t at = 0; at < size; at += PACKED_BLOCK_SIZE)
        compress_block(batch, batch->plain + at, MIN(size - at, (size_t)PACKED_BLOCK_SIZE));
    pthread_mutex_lock(&packing->writing);
    while (packing->batches_written != number)
        pthread_cond_wait(&packing->turn, &packing->writing);
    emit(packing, batch->packed, batch->packed_size);
    XXH32_update(&packing->content, batch->plain, size);
    text_append(&packing->index, (const char *)batch->words, batch->block_count * sizeof *batch->words);
    packing->batches_written++;
    pthread_cond_broadcast(&packing->turn);
    pthread_mutex_unlock(&packing->writing);
    return true;
}

static void *work(void *context)
{
    struct packing *packing = context;
    struct batch *batch = heap_bytes(sizeof *batch);

    while (batch && pack_batch(packing, batch))
        ;
    free(batch);
    return heap_ran_out() ? packing : NULL;
}

static void write_index(struct packing *packing)
{
    struct text *index = &packing->index;
    struct packed_trailer trailer = {packing->entry->position,
                                     PACKED_BLOCK_SIZE,
                                     (uint32_t)(index->length / sizeof(uint32_t)),
                                     PACKED_VERSION,
                                     0,
                                     PACKED_MAGIC};
    size_t summed = offsetof(struct packed_trailer, checksum);
    text_append(index, (const char *)&trailer, summed);
    trailer.checksum = packed_checksum(text_string(index), index->length);
    text_append(index, (const char *)&trailer + summed, sizeof trailer - summed);
    uint32_t end_and_header[] = {0, XXH32_digest(&packing->content), INDEX_FRAME_MAGIC,
                                 (uint32_t)index->length};
    if (heap_ran_out())
        packing->error_number = ENOMEM;
    emit(packing, end_and_header, sizeof end_and_header);
    emit(packing, text_string(index), index->length);
}

failure *pack_entry(struct entry *entry, FILE *target, const char *target_name, progress_report *progress,
                    uint64_t *size)
{
    struct packing packing = {entry,
                              target,
                              progress,
                              PTHREAD_MUTEX_INITIALIZER,
                              PTHREAD_MUTEX_INITIALIZER,
                              PTHREAD_COND_INITIALIZER};
    XXH32_reset(&packing.content, 0);
    uint8_t descriptor[] = {FRAME_FLAGS, FRAME_BLOCK_CODE, 0};
    descriptor[2] = (uint8_t)(packed_checksum(descriptor, 2) >> 8);
    emit(&packing, &(uint32_t){LZ4_FRAME_MAGIC}, sizeof(uint32_t));
    emit(&packing, descriptor, sizeof descriptor);
    pthread_t helpers[MOST_THREADS];
    size_t count = 0, wanted = processor_count() - 1;
    while (count < MIN(wanted, MOST_THREADS) && pthread_create(&helpers[count], NULL, work, &packing) == 0)
        count++;
    work(&packing);
    for (void *ran_out; count;)
        heap_note(pthread_join(helpers[--count], &ran_out) == 0 && ran_out);
    write_index(&packing);
    text_free(&packing.index);
    *size = packing.size;
    errno = packing.error_number;
    return errno || fflush(target) != 0 ? fail_errno("cannot write %s", target_name) : NULL;
}

failure *pack_withdraw_end(FILE *target, const char *target_name, uint64_t plain_size, uint64_t *size)
{
    enum { CHECKSUM_AND_FRAME_WORDS = 3 };
    *size -= (CHECKSUM_AND_FRAME_WORDS + howmany(plain_size, PACKED_BLOCK_SIZE)) * sizeof(uint32_t) +
             sizeof(struct packed_trailer);
    return ftruncate(fileno(target), (off_t)*size) == 0 ? NULL : fail_errno("cannot write %s", target_name);
}
