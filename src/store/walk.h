// What the parts of unwrapping share. Each wrapping is an entry that reads from the one around it, so that
// each can be read to its end, where its checksum is.
#ifndef STORE_WALK_H
#define STORE_WALK_H

#include "store/unwrapping.h"

enum { PIECE_SIZE = 64 << 10 };

#define SEVEN_ZIP_MAGIC "7z\xbc\xaf\x27\x1c"

struct walk {
    const struct unwrapping *how;
    entry_visitor *visit;
    void *context;
    uint64_t limit, unpacked[LIMIT_WRAPPING_DEPTH + 2]; // by depth
    uint64_t entries, visits;
    failure *error;
    bool is_visiting, is_done;
};

static inline bool span_starts_with(struct span span, const char *magic)
{
    return span.size >= strlen(magic) && memcmp(span.bytes, magic, strlen(magic)) == 0;
}

// entry.c
failure *walk_too_large(const struct walk *walk);
// As much as comes at once; 0 at the end.
size_t entry_read_some(struct entry *entry, void *buffer, size_t size);
// Keeps the first problem. `reason` is a library's, and may be NULL.
void entry_break(struct entry *entry, const char *reason);
// Gives it a store, by copying all of it if it has none.
failure *entry_spool(struct entry *entry);

// gzip.c. Makes `inner` the contents of its outer entry. False when memory runs out.
bool gzip_open(struct entry *inner);
void gzip_close(struct entry *inner);

// reader.c: libarchive on an entry.
struct reader;
struct archive_entry;
// It takes off either compression or an archive's format. NULL when memory runs out.
struct reader *reader_open(struct entry *entry, bool decompresses);
void reader_close(struct reader *reader);
// The next header, whose bytes `member` then reads; NULL at the end. Damage on the way breaks `whole`.
struct archive_entry *reader_next(struct reader *reader, struct entry *whole, struct entry *member);
// After the first header: whether the entry was anything that libarchive knows.
bool reader_has_recognised(const struct reader *reader);

#endif
