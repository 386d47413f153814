#include "store/entry.h"

#include "store/walk.h"

#include "base/output_file.h"
#include "base/text.h"

#include <elf.h>
#include <unistd.h>

failure *walk_too_large(const struct walk *walk)
{
    struct text size = {0};
    text_add_size(&size, walk->limit);
    failure *error = fail(CUDBGCORE_INVALID, "it unpacks to more than %s; --max-unpacked raises that limit",
                          text_string(&size));
    text_free(&size);
    return error;
}

// Only its words tell what libarchive cannot do from what is wrong with the file.
static failure *explain(const struct entry *entry, const char *reason)
{
    if (strstr(reason, "too much memory"))
        return fail(CUDBGCORE_NOT_A_CORE,
                    "it was compressed by zstd with a window of over 128 MiB; unpack it "
                    "first, with zstd -d --long=31");
    if (strcasestr(reason, "encrypted"))
        return fail(CUDBGCORE_NOT_A_CORE, "it is encrypted; unpack it first");
    if (strstr(reason, "compression method") || strstr(reason, "codec"))
        return fail(CUDBGCORE_NOT_A_CORE, "we cannot unpack it (%s); unpack it first", reason);
    if (entry->kind == ENTRY_ARCHIVE)
        return fail(CUDBGCORE_DAMAGED, "the archive is cut or damaged (%s)", reason);
    return fail(CUDBGCORE_DAMAGED,
                "unpacking failed after %" PRIu64 " bytes (%s): the file is cut or damaged", entry->pulled,
                reason);
}

void entry_break(struct entry *entry, const char *reason)
{
    if (!entry->problem)
        entry->problem = explain(entry, reason ? reason : "no reason given");
}

// The outermost is the cause. One whose break no reader has reached has done no harm yet.
const failure *entry_problem(const struct entry *entry)
{
    const failure *problem = NULL;
    for (; entry; entry = entry->outer)
        problem = entry->problem && entry->has_ended ? entry->problem : problem;
    return problem;
}

failure *entry_failure(const struct entry *entry)
{
    failure *error = entry_problem(entry) ? failure_copy(entry_problem(entry)) : NULL;
    return entry->name ? fail_within(error, entry->name) : error;
}

static size_t read_store(struct entry *entry, void *buffer, size_t size)
{
    size = MIN(MIN(size, PIECE_SIZE - entry->position % PIECE_SIZE), entry->size - entry->position);
    if (store_read(entry->store, entry->position, size, buffer))
        return size;
    entry->walk->error = store_loss(entry->store);
    entry->pulled = entry->position;
    entry->has_ended = true;
    entry_break(entry, "a damaged block");
    return 0;
}

static size_t read_source(struct entry *entry, void *buffer, size_t size)
{
    struct walk *walk = entry->walk;
    size = entry->pull(entry, buffer, size);
    entry->has_ended = size == 0;
    entry->pulled += size;
    walk->unpacked[entry->depth] += size;
    if (walk->unpacked[entry->depth] > walk->limit && !walk->error)
        walk->error = walk_too_large(walk);
    return size;
}

size_t entry_read_some(struct entry *entry, void *buffer, size_t size)
{
    struct walk *walk = entry->walk;
    if (entry->position < entry->start.size) {
        size = MIN(size, entry->start.size - entry->position);
        memcpy(buffer, entry->start.bytes + entry->position, size);
    } else if (walk->error || (entry->has_ended && !entry->store)) {
        size = 0;
    } else {
        size = entry->store ? read_store(entry, buffer, size) : read_source(entry, buffer, size);
    }
    entry->position += size;
    if (!entry->outer && !walk->is_visiting)
        progress_tell(walk->how->progress, "searching", entry->position, entry->size);
    return size;
}

size_t entry_read(struct entry *entry, void *buffer, size_t size)
{
    size_t done = 0;
    for (size_t part; done < size && (part = entry_read_some(entry, (char *)buffer + done, size - done));)
        done += part;
    if (entry->observe)
        entry->observe(entry->observer, entry->position - done, (struct span){buffer, done});
    if (done < size && entry->is_visited && !entry->walk->error)
        damage_absorb(entry->walk->how->damage, entry_failure(entry));
    return done;
}

failure *entry_copy(struct entry *entry, FILE *target, bool can_seek, const char *target_name)
{
    uint8_t piece[PIECE_SIZE];
    bool ok = true;
    for (size_t size; ok && (size = entry_read(entry, piece, sizeof piece));) {
        bool is_hole = can_seek && piece[0] == 0 && memcmp(piece, piece + 1, size - 1) == 0;
        ok = is_hole ? fseeko(target, (off_t)size, SEEK_CUR) == 0 : fwrite(piece, size, 1, target) == 1;
        progress_tell(entry->walk->how->progress, "unpacking", entry->position, entry->size);
    }
    ok = ok && fflush(target) == 0 && (!can_seek || ftruncate(fileno(target), (off_t)entry->position) == 0);
    return ok ? NULL : fail_errno("cannot write %s", target_name);
}

failure *entry_spool(struct entry *entry)
{
    if (entry->store)
        return NULL;
    FILE *file = NULL;
    failure *error = temporary_file_open(&file);
    if (!error)
        error = entry_copy(entry, file, true, "a temporary file (TMPDIR chooses the folder)");
    if (!error)
        error = entry->walk->error ? failure_copy(entry->walk->error)
                                   : store_open_descriptor(fileno(file), &entry->store);
    if (file)
        fclose(file);
    entry->size = entry->position;
    entry->position = 0;
    return error;
}

failure *entry_store(struct entry *entry, struct store **out)
{
    struct cursor header = cursor_at(entry->start, offsetof(Elf64_Ehdr, e_shoff));
    bool is_elf = span_starts_with(entry->start, ELFMAG);
    if (!entry->store && is_elf && cursor_u64(&header) > entry->walk->limit)
        return walk_too_large(entry->walk);
    // Its start is enough to say what else it is.
    entry->has_ended |= !is_elf;
    failure *error = entry_spool(entry);
    if (!error)
        *out = entry->store;
    entry->store = NULL;
    return error;
}
