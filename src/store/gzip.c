// gzip goes through zlib, since libarchive does not verify its checksum.
#include "store/entry.h"
#include "store/walk.h"

#include <ctype.h>
#include <zlib.h>

enum { GZIP_FRAMING = 16 };

struct inflater {
    z_stream stream;
    bool is_between_members;
    uint8_t piece[PIECE_SIZE];
};

static size_t pull_inflated(struct entry *entry, void *buffer, size_t size)
{
    struct inflater *inflater = entry->source;
    z_stream *stream = &inflater->stream;
    stream->next_out = buffer;
    stream->avail_out = (uInt)MIN(size, UINT_MAX);
    while (stream->next_out == buffer && !entry->problem) {
        // Tapes pad a file with zeros, and editors with a newline.
        while (inflater->is_between_members && stream->avail_in &&
               (!*stream->next_in || isspace(*stream->next_in)))
            stream->next_in++, stream->avail_in--;
        inflater->is_between_members &= stream->avail_in == 0;
        int result = inflate(stream, Z_NO_FLUSH);
        heap_note(result == Z_MEM_ERROR);
        if (result == Z_STREAM_END) {
            inflateReset(stream);
            inflater->is_between_members = true;
        } else if (result == Z_BUF_ERROR) {
            stream->next_in = inflater->piece;
            stream->avail_in = (uInt)entry_read_some(entry->outer, inflater->piece, sizeof inflater->piece);
            if (!stream->avail_in && inflater->is_between_members)
                break;
            if (!stream->avail_in)
                entry_break(entry, "the gzip stream has no end");
        } else if (same_text(stream->msg, "incorrect data check")) {
            entry->problem =
                fail(CUDBGCORE_DAMAGED, "gzip's checksum is wrong: the file is damaged, and any of "
                                        "the bytes that came out of it may be wrong");
        } else if (result != Z_OK) {
            entry_break(entry, stream->msg ? stream->msg : zError(result));
        }
    }
    return (size_t)(stream->next_out - (uint8_t *)buffer);
}

bool gzip_open(struct entry *inner)
{
    struct inflater *inflater = heap_alloc(1, sizeof *inflater);
    inner->pull = pull_inflated;
    inner->source = inflater;
    return inflater && inflateInit2(&inflater->stream, GZIP_FRAMING + MAX_WBITS) == Z_OK;
}

void gzip_close(struct entry *inner)
{
    struct inflater *inflater = inner->source;
    if (inflater)
        inflateEnd(&inflater->stream);
    free(inflater);
}
