// From an instruction of a code object to its function, file and line. The object may be long gone at the
// crash, and another may have its address, so sites are known by their contents and never by a pointer.
#include "recorder/cpython.h"

#include <limits.h>

enum { SLOTS = 1 << 16, MOST_PROBES = 8 };

// A slot is written once, and its key last.
struct site_index {
    struct known_site {
        uint64_t key;        // of the names, the first line and the instruction
        uint64_t lines_hash; // of as much of the line table as leads to that instruction
        uint32_t lines_size;
        record_ref site;
    } slots[SLOTS];
};
const size_t site_index_size = sizeof(struct site_index);

struct string {
    const uint8_t *characters;
    size_t length, width;
};

static struct string read_string(const struct cpython_layout *layout, py_pointer object)
{
    enum { WIDTH_SHIFT = 2, WIDTH_MASK = 7, IS_COMPACT = 0x20, IS_ASCII = 0x40 };
    uint8_t state = object[STRING_STATE];
    const uint8_t *characters = !(state & IS_COMPACT)
                                    ? MEMBER(py_pointer, object, layout->string.compact_size)
                                : state & IS_ASCII ? object + layout->string.ascii_size
                                                   : object + layout->string.compact_size;
    return (struct string){characters, characters ? MEMBER(size_t, object, OBJECT_LENGTH) : 0,
                           state >> WIDTH_SHIFT & WIDTH_MASK};
}

static uint64_t hash_string(struct string string)
{
    return XXH3_64bits(string.characters, string.length * string.width) + string.width;
}

// Python turns each byte of a path that is not UTF-8 into a surrogate, and here it becomes that byte again.
static uint8_t *put_utf8(uint8_t *end, uint32_t character)
{
    if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
        *end++ = (uint8_t)character;
        return end;
    }
    int following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    *end++ = (uint8_t)(0xff80 >> following | character >> 6 * following);
    while (following--)
        *end++ = 0x80 | (character >> 6 * following & 0x3f);
    return end;
}

static record_ref keep_text(struct recording *recording, struct string string)
{
    uint64_t words[PATH_MAX / sizeof(uint64_t) + 1] = {0};
    uint8_t *start = (uint8_t *)words, *end = start;
    for (size_t i = 0; i < string.length && end < start + PATH_MAX; i++) {
        uint32_t character = 0;
        memcpy(&character, string.characters + i * string.width, string.width);
        end = put_utf8(end, character);
    }
    return records_keep(recording, RECORD_TEXT, words, (size_t)(end - start) / sizeof *words + 1);
}

// A line table, and the entry that was read last.
struct lines {
    const uint8_t *bytes;
    size_t size, used;
    int64_t end; // of the entry's instructions
    uint32_t line;
    bool has_line;
};

// 3.10: a count of bytes of code, and a step of the line.
static void read_pair(struct lines *lines)
{
    lines->end += lines->bytes[lines->used] / 2;
    int8_t step = (int8_t)lines->bytes[lines->used + 1]; // NOLINT(bugprone-signed-char-misuse): a number
    lines->used += 2;
    lines->has_line = step != INT8_MIN;
    lines->line += lines->has_line ? (uint32_t)step : 0;
}

// Later versions: only an entry's first byte has the top bit, with its form and a count of instructions.
static void read_location(struct lines *lines)
{
    enum { SAME_LINE = 10, NO_COLUMNS = 13, LONG = 14, NO_LINE = 15, FIRST = 0x80, MORE = 0x40 };
    uint32_t first = lines->bytes[lines->used++], form = first >> 3 & 15, number = 0, shift = 0;
    bool is_in_number = form == NO_COLUMNS || form == LONG;
    for (; lines->used < lines->size && !(lines->bytes[lines->used] & FIRST); lines->used++)
        if (is_in_number && shift < 32) {
            number |= (uint32_t)(lines->bytes[lines->used] % MORE) << shift;
            shift += 6;
            is_in_number = lines->bytes[lines->used] & MORE;
        }
    lines->end += (first & 7) + 1;
    lines->has_line = form != NO_LINE;
    lines->line += form > SAME_LINE && form < NO_COLUMNS ? form - SAME_LINE
                   : number & 1                          ? -(number >> 1)
                                                         : number >> 1;
}

// 0 when the instruction has none.
static uint32_t find_line(const struct cpython_layout *layout, struct lines *lines, int32_t instruction)
{
    bool has_pairs = layout->minor == 10;
    while (lines->end <= instruction) {
        if (lines->used + has_pairs >= lines->size)
            return 0;
        (has_pairs ? read_pair : read_location)(lines);
    }
    return lines->has_line ? lines->line : 0;
}

static void remember(struct site_index *index, struct known_site site)
{
    recording_lock();
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        struct known_site *slot = &index->slots[(site.key + probe) % SLOTS];
        if (!slot->key) {
            slot->lines_hash = site.lines_hash;
            slot->lines_size = site.lines_size;
            slot->site = site.site;
            STORE(&slot->key, site.key);
            break;
        }
    }
    recording_unlock();
}

record_ref python_site(struct recording *recording, const struct cpython_layout *layout, py_pointer code,
                       int32_t instruction)
{
    struct string function = read_string(layout, MEMBER(py_pointer, code, layout->code.name));
    struct string file = read_string(layout, MEMBER(py_pointer, code, layout->code.file));
    py_pointer table = MEMBER(py_pointer, code, layout->code.lines);
    struct lines lines = {table + BYTES_DATA, MEMBER(size_t, table, OBJECT_LENGTH),
                          .line = MEMBER(uint32_t, code, layout->code.first_line), .has_line = true};
    uint64_t place = mix(((uint64_t)lines.line << 32 | (uint32_t)instruction) + mix(lines.size));
    uint64_t key = mix(mix(place + hash_string(function)) + hash_string(file)) | UINT64_C(1) << 63;
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        const struct known_site *slot = &recording->sites->slots[(key + probe) % SLOTS];
        uint64_t held = LOAD(&slot->key);
        if (!held)
            break;
        if (held == key && slot->lines_size <= lines.size &&
            slot->lines_hash == XXH3_64bits(lines.bytes, slot->lines_size))
            return slot->site;
    }
    struct journal_site site = {keep_text(recording, function), keep_text(recording, file),
                                find_line(layout, &lines, instruction)};
    record_ref kept =
        site.function && site.file ? records_keep(recording, RECORD_SITE, &site, WORDS_OF(site)) : 0;
    remember(recording->sites,
             (struct known_site){key, XXH3_64bits(lines.bytes, lines.used), (uint32_t)lines.used, kept});
    return kept;
}
