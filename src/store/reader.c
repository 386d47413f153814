// libarchive, reading from an entry.
#include "store/entry.h"
#include "store/walk.h"

#include <archive.h>
#include <archive_entry.h>

struct reader {
    struct archive *archive;
    struct entry *entry;
    bool decompresses, is_open;

    // What is left of the member's latest block, and of the hole before it.
    struct span block;
    uint64_t hole;
    bool is_last_block;

    uint8_t piece[PIECE_SIZE];
};

static la_ssize_t feed(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    struct reader *reader = context;
    *bytes = reader->piece;
    return (la_ssize_t)entry_read_some(reader->entry, reader->piece, sizeof reader->piece);
}

static la_int64_t seek(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    (void)archive;
    struct entry *entry = ((struct reader *)context)->entry;
    uint64_t position = (uint64_t)offset + (whence == SEEK_SET   ? 0
                                            : whence == SEEK_CUR ? entry->position
                                                                 : entry->size);
    return position > entry->size ? ARCHIVE_FATAL : (la_int64_t)(entry->position = position);
}

static la_int64_t skip(struct archive *archive, void *context, la_int64_t size)
{
    return seek(archive, context, size, SEEK_CUR) < 0 ? 0 : size;
}

// Only the filters that it has built in: for others it would start a program.
static void support_compression(struct archive *archive)
{
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_lz4(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_format_raw(archive);
}

// The readers of zip and 7z would also find one that lies inside something else, such as a damaged tar.
static void support_archives(struct archive *archive, const struct entry *entry)
{
    archive_read_support_format_tar(archive);
    archive_read_set_format_option(archive, "tar", "read_concatenated_archives", "1");
    if (span_starts_with(entry->start, "PK"))
        archive_read_support_format_zip(archive);
    if (span_starts_with(entry->start, SEVEN_ZIP_MAGIC))
        archive_read_support_format_7zip(archive);
    if (!entry->store)
        return;
    archive_read_set_seek_callback(archive, seek);
    archive_read_set_skip_callback(archive, skip);
}

struct reader *reader_open(struct entry *entry, bool decompresses)
{
    struct reader *reader = heap_bytes(sizeof *reader);
    // libarchive aborts if there is no memory to word an error, and an unknown format is one.
    struct archive *archive = reader && heap_has_room(0) ? archive_read_new() : NULL;
    heap_note(!archive);
    if (!archive) {
        free(reader);
        return NULL;
    }
    reader->archive = archive;
    reader->entry = entry;
    reader->decompresses = decompresses;
    heap_watch();
    if (decompresses)
        support_compression(archive);
    else
        support_archives(archive, entry);
    archive_read_set_read_callback(archive, feed);
    reader->is_open = archive_read_set_callback_data(archive, reader) == ARCHIVE_OK &&
                      archive_read_open1(archive) == ARCHIVE_OK;
    heap_end_watch();
    return reader;
}

void reader_close(struct reader *reader)
{
    if (reader)
        archive_read_free(reader->archive);
    free(reader);
}

bool reader_has_recognised(const struct reader *reader)
{
    return reader->decompresses ? !reader->is_open || archive_filter_count(reader->archive) > 1
                                : reader->is_open;
}

// archive_read_data would drop what it has gathered when it meets an error, and a checksum's comes with the
// last block.
static void next_block(struct reader *reader, struct entry *member)
{
    const void *bytes = NULL;
    size_t size = 0;
    la_int64_t offset = 0;
    heap_watch();
    int result = archive_read_data_block(reader->archive, &bytes, &size, &offset);
    heap_end_watch();
    bool is_usable = result != ARCHIVE_FATAL && (bytes || !size);
    reader->block = (struct span){bytes, is_usable ? size : 0};
    reader->hole = is_usable && offset > (la_int64_t)member->pulled ? (uint64_t)offset - member->pulled : 0;
    reader->is_last_block = result != ARCHIVE_OK;
    if (result < ARCHIVE_OK)
        entry_break(member, archive_error_string(reader->archive));
}

static size_t pull_member(struct entry *member, void *buffer, size_t size)
{
    struct reader *reader = member->source;
    while (!reader->hole && !reader->block.size && !reader->is_last_block)
        next_block(reader, member);
    size = MIN(size, reader->hole ? reader->hole : reader->block.size);
    if (reader->hole) {
        memset(buffer, 0, size);
        reader->hole -= size;
    } else if (size) {
        memcpy(buffer, reader->block.bytes, size);
        reader->block = (struct span){reader->block.bytes + size, reader->block.size - size};
    }
    return size;
}

struct archive_entry *reader_next(struct reader *reader, struct entry *whole, struct entry *member)
{
    struct archive_entry *header = NULL;
    int result = ARCHIVE_FATAL;
    // After a damaged header it can look for the next, as long as it gets on.
    for (la_int64_t before = -1, at;
         reader->is_open && (at = archive_filter_bytes(reader->archive, 0)) != before; before = at) {
        heap_watch();
        result = archive_read_next_header(reader->archive, &header);
        heap_end_watch();
        if (result != ARCHIVE_RETRY && result != ARCHIVE_FAILED)
            break;
        entry_break(whole, archive_error_string(reader->archive));
    }
    bool has_header = result == ARCHIVE_OK || result == ARCHIVE_WARN;
    if (!has_header && result != ARCHIVE_EOF)
        entry_break(whole, archive_error_string(reader->archive));
    reader->block = (struct span){0};
    reader->hole = 0;
    reader->is_last_block = !has_header;
    member->pull = pull_member;
    member->source = reader;
    return has_header ? header : NULL;
}
