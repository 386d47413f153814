// From an instruction of a code object to its function, file and line. The object may be long gone at the
// crash, and another may have its address, so sites are known by their contents and never by a pointer.
#include "recorder/cpython.h"

#include <limits.h>

enum { SLOTS = 1 << 16, MOST_PROBES = 8 };

// A slot is written once, and its key last.
struct site_index {
    struct known_site {
        uint64_t key; // a hash of the names, the lines and the instruction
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

// Strings and bytes keep their hash once it has been asked for, so a frame costs the same however long they
// are. The functions that work it out touch nothing else, and any two threads would store the same.
static uint64_t mix_contents(uint64_t key, py_pointer object, hash_function *hash)
{
    int64_t kept = __atomic_load_n((const int64_t *)(object + OBJECT_HASH), __ATOMIC_RELAXED);
    return mix(key + (uint64_t)(kept == -1 ? hash(object) : kept) + MEMBER(uint64_t, object, OBJECT_LENGTH));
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

// The one that has the key, or else an empty one, or else NULL.
static struct known_site *slot_for(struct site_index *index, uint64_t key)
{
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        struct known_site *slot = &index->slots[(key + probe) % SLOTS];
        uint64_t held = LOAD(&slot->key);
        if (!held || held == key)
            return slot;
    }
    return NULL;
}

static record_ref keep_site(struct recording *recording, const struct cpython_layout *layout, py_pointer code,
                            int32_t instruction)
{
    py_pointer table = MEMBER(py_pointer, code, layout->code.lines);
    struct lines lines = {table + BYTES_DATA, MEMBER(size_t, table, OBJECT_LENGTH),
                          .line = MEMBER(uint32_t, code, layout->code.first_line), .has_line = true};
    struct journal_site site = {
        keep_text(recording, read_string(layout, MEMBER(py_pointer, code, layout->code.name))),
        keep_text(recording, read_string(layout, MEMBER(py_pointer, code, layout->code.file))),
        find_line(layout, &lines, instruction)};
    return site.function && site.file ? records_keep(recording, RECORD_SITE, &site, WORDS_OF(site)) : 0;
}

record_ref python_site(struct recording *recording, const struct cpython *python, py_pointer code,
                       int32_t instruction)
{
    const struct cpython_layout *layout = python->layout;
    uint64_t key =
        mix((uint64_t)MEMBER(uint32_t, code, layout->code.first_line) << 32 | (uint32_t)instruction);
    key = mix_contents(key, MEMBER(py_pointer, code, layout->code.name), python->hash_string);
    key = mix_contents(key, MEMBER(py_pointer, code, layout->code.file), python->hash_string);
    key = mix_contents(key, MEMBER(py_pointer, code, layout->code.lines), python->hash_bytes);
    key |= UINT64_C(1) << 63; // 0 is an empty slot
    struct known_site *slot = slot_for(recording->sites, key);
    if (slot && LOAD(&slot->key) == key)
        return slot->site;
    record_ref site = keep_site(recording, layout, code, instruction);
    recording_lock();
    if ((slot = slot_for(recording->sites, key)) && !slot->key) {
        slot->site = site;
        STORE(&slot->key, key);
    }
    recording_unlock();
    return site;
}
