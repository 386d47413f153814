// The journal's records of stacks and of their parts, each stored once.
#include "recorder/recorder.h"

#include <string.h>
// So that it needs no library.
#define XXH_INLINE_ALL
#include <xxhash.h>

// A record takes at least two words, so this table is never more than half full.
enum { SLOTS = JOURNAL_STACK_WORDS };

struct record_index {
    record_ref slots[SLOTS];
    uint32_t python_words, native_words;
};
const size_t record_index_size = sizeof(struct record_index);

// 0 when it is new; `slot` then gets the place where it belongs.
static record_ref probe(struct recording *recording, struct journal_record wanted, const void *words,
                        size_t *slot)
{
    size_t size = wanted.word_count * sizeof(uint64_t);
    for (*slot = XXH3_64bits(words, size) % SLOTS;; *slot = (*slot + 1) % SLOTS) {
        record_ref record = LOAD(&recording->records->slots[*slot]);
        if (!record)
            return 0;
        const uint64_t *stored = &recording->journal->stack_words[record];
        struct journal_record header;
        memcpy(&header, stored, sizeof header);
        if (header.kind == wanted.kind && header.word_count == wanted.word_count &&
            memcmp(stored + 1, words, size) == 0)
            return record;
    }
}

record_ref records_find(struct recording *recording, enum record_kind kind, const void *words, size_t count)
{
    return probe(recording, (struct journal_record){kind, (uint16_t)count}, words, &(size_t){0});
}

// Each language has its share, so that neither can crowd out the other.
static bool take_room(struct record_index *index, struct journal_record header)
{
    bool is_native = header.kind == RECORD_NATIVE;
    uint32_t *used = is_native ? &index->native_words : &index->python_words;
    if (*used + 1 + header.word_count >= (is_native ? JOURNAL_NATIVE_WORDS : JOURNAL_PYTHON_WORDS))
        return false;
    *used += 1 + header.word_count;
    return true;
}

record_ref records_keep(struct recording *recording, enum record_kind kind, const void *words, size_t count)
{
    struct journal *journal = recording->journal;
    record_ref record = records_find(recording, kind, words, count);
    if (record)
        return record;
    recording_lock();
    struct journal_record header = {kind, (uint16_t)count, (uint16_t)journal->module_count};
    size_t slot;
    record = probe(recording, header, words, &slot);
    if (!record && take_room(recording->records, header)) {
        record = journal->stack_word_count;
        memcpy(&journal->stack_words[record], &header, sizeof header);
        memcpy(&journal->stack_words[record + 1], words, count * sizeof(uint64_t));
        STORE(&journal->stack_word_count, record + 1 + header.word_count);
        STORE(&recording->records->slots[slot], record);
    }
    recording_unlock();
    return record;
}
