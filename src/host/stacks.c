// The program could have scribbled over its journal, so every count and reference in it is checked.
#include "host/stacks.h"

#include <limits.h>

// Copies at most `room` bytes of its words, and clears the rest. Its kind is 0 when it is not that one.
static struct journal_record read_record(const struct journal *journal, record_ref at, enum record_kind kind,
                                         void *words, size_t room)
{
    struct journal_record header = {0};
    memset(words, 0, room);
    if (at && at < JOURNAL_STACK_WORDS)
        memcpy(&header, &journal->stack_words[at], sizeof header);
    size_t size = header.word_count * sizeof(uint64_t);
    if (header.kind != kind || size > room || header.word_count >= JOURNAL_STACK_WORDS - at)
        return (struct journal_record){0};
    memcpy(words, &journal->stack_words[at + 1], size);
    return header;
}

static module_ref module_of(const struct host_record *record, size_t known, uint64_t pc)
{
    size_t number = MIN(known, record->modules.count);
    while (number &&
           (pc <= record->modules.items[number - 1].start || pc > record->modules.items[number - 1].end))
        number--;
    return (module_ref)number;
}

static void add_native_frames(struct stack_reader *reader, record_ref at)
{
    uint64_t pcs[MOST_NATIVE_FRAMES];
    struct journal_record header = read_record(reader->journal, at, RECORD_NATIVE, pcs, sizeof pcs);
    for (size_t i = 0; i < header.word_count; i++)
        HOST_ADD(reader->record, frames, {pcs[i], module_of(reader->record, header.module_count, pcs[i])});
}

static string_ref keep_text(struct stack_reader *reader, record_ref at)
{
    char text[PATH_MAX + sizeof(uint64_t)];
    if (at < JOURNAL_STACK_WORDS && !reader->kept[at] &&
        read_record(reader->journal, at, RECORD_TEXT, text, sizeof text).kind && *text)
        reader->kept[at] = host_add_bytes(reader->record, text, strnlen(text, sizeof text));
    return at < JOURNAL_STACK_WORDS ? reader->kept[at] : 0;
}

static void add_python_frames(struct stack_reader *reader, record_ref at)
{
    struct journal_piece piece;
    struct journal_site site;
    for (size_t pieces = 0; pieces <= MOST_PYTHON_FRAMES / JOURNAL_PIECE_FRAMES &&
                            read_record(reader->journal, at, RECORD_PIECE, &piece, sizeof piece).kind;
         pieces++, at = piece.outer)
        for (size_t i = 0; i < JOURNAL_PIECE_FRAMES; i++)
            if (read_record(reader->journal, piece.sites[i] & ~JOURNAL_ENTRY_SITE, RECORD_SITE, &site,
                            sizeof site)
                    .kind)
                HOST_ADD(reader->record, frames,
                         {.function = keep_text(reader, site.function),
                          .file = keep_text(reader, site.file),
                          .line = site.line,
                          .flags = FRAME_PYTHON | (piece.sites[i] & JOURNAL_ENTRY_SITE ? FRAME_ENTRY : 0)});
}

stack_ref keep_stack(struct stack_reader *reader, record_ref at)
{
    if (at >= JOURNAL_STACK_WORDS)
        return 0;
    if (reader->kept[at])
        return reader->kept[at];
    struct host_record *record = reader->record;
    size_t first = record->frames.count;
    struct journal_both both;
    if (!read_record(reader->journal, at, RECORD_BOTH, &both, sizeof both).kind)
        both.native = at;
    add_native_frames(reader, both.native);
    add_python_frames(reader, both.python);
    if (record->frames.count > first) {
        HOST_ADD(record, stacks, {(uint32_t)first, (uint32_t)(record->frames.count - first)});
        reader->kept[at] = (stack_ref)record->stacks.count;
    }
    return reader->kept[at];
}
