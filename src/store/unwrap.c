#include "store/unwrap.h"

#include "base/output_file.h"
#include "base/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { START_SIZE = 1024, PIECE_SIZE = 64 << 10, MOST_NAMES_SHOWN = 12 };

struct walk {
    const struct unwrapping *how;
    entry_visitor *visit;
    void *context;
    uint64_t limit, unpacked, entries;
    failure *error;
    bool is_done;
};

static failure *too_large(const struct walk *walk)
{
    struct text size = {0};
    text_add_size(&size, walk->limit);
    failure *error = fail(CUDBGCORE_INVALID, "it unpacks to more than %s; --max-unpacked raises that limit",
                          text_string(&size));
    text_free(&size);
    return error;
}

static void note_break(struct entry *entry, const char *problem)
{
    damage_note(entry->walk->how->damage,
                "%s%sunpacking failed after %" PRIu64 " bytes (%s): the file is cut or damaged",
                entry->name ? entry->name : "", entry->name ? ": " : "", entry->position,
                problem ? problem : "no reason given");
}

// 0 at the end.
static size_t read_some(struct entry *entry, void *buffer, size_t size)
{
    if (entry->position < entry->start.size) {
        size = MIN(size, entry->start.size - entry->position);
        memcpy(buffer, entry->start.bytes + entry->position, size);
        return size;
    }
    if (entry->has_ended || entry->walk->error)
        return 0;
    if (entry->store) {
        size = MIN(MIN(size, PIECE_SIZE - entry->position % PIECE_SIZE), entry->size - entry->position);
        return store_read(entry->store, entry->position, size, buffer) ? size : 0;
    }
    ssize_t count = entry->archive ? archive_read_data(entry->archive, buffer, size)
                                   : TEMP_FAILURE_RETRY(read(entry->descriptor, buffer, size));
    if (count < 0 && !entry->walk->error)
        note_break(entry, entry->archive ? archive_error_string(entry->archive) : strerror(errno));
    entry->has_ended = count <= 0;
    entry->walk->unpacked += (size_t)MAX(count, 0);
    if (entry->walk->unpacked > entry->walk->limit && !entry->walk->error)
        entry->walk->error = too_large(entry->walk);
    return (size_t)MAX(count, 0);
}

size_t entry_read(struct entry *entry, void *buffer, size_t size)
{
    size_t done = 0;
    for (size_t part; done < size && (part = read_some(entry, (char *)buffer + done, size - done));
         done += part)
        entry->position += part;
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

static bool is_elf(struct span start)
{
    return start.size >= SELFMAG && memcmp(start.bytes, ELFMAG, SELFMAG) == 0;
}

failure *entry_store(struct entry *entry, struct store **out)
{
    if (entry->store) {
        *out = entry->store;
        entry->store = NULL;
        return NULL;
    }
    struct cursor header = cursor_at(entry->start, offsetof(Elf64_Ehdr, e_shoff));
    if (is_elf(entry->start) && cursor_u64(&header) > entry->walk->limit)
        return too_large(entry->walk);
    // Its start is enough to say what else it is.
    entry->has_ended |= !is_elf(entry->start);
    const char *folder = getenv("TMPDIR");
    struct text path = {0};
    text_printf(&path, "%s/cudbg-core", folder && *folder ? folder : "/tmp");
    FILE *file = NULL;
    failure *error = scratch_file_open(text_string(&path), &file);
    if (!error)
        error = entry_copy(entry, file, true, text_string(&path));
    error = fail_within(error, "no temporary file for it (TMPDIR chooses the folder)");
    if (!error)
        error = store_open_descriptor(fileno(file), out);
    if (file)
        fclose(file);
    text_free(&path);
    return error;
}

// What libarchive reads an entry through.
struct feed {
    struct entry *entry;
    uint8_t piece[PIECE_SIZE];
};

static la_ssize_t feed_archive(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    struct feed *feed = context;
    *bytes = feed->piece;
    return (la_ssize_t)entry_read(feed->entry, feed->piece, sizeof feed->piece);
}

// Only the filters that it has built in: for others it would start a program.
static struct archive *new_reader(void)
{
    struct archive *archive = archive_read_new();
    if (!archive)
        return NULL;
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_lz4(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_format_raw(archive);
    return archive;
}

static void offer(struct walk *walk, struct entry *entry)
{
    failure *error = !entry->name || walk->how->is_wanted(entry->start)
                         ? walk->visit(walk->context, entry, &walk->is_done)
                         : NULL;
    if (walk->error)
        failure_free(error);
    else
        walk->error = error;
}

static void walk_entry(struct walk *walk, struct entry *entry, unsigned depth);

static void walk_member(struct walk *walk, const struct entry *outer, struct archive *archive,
                        struct archive_entry *header, unsigned depth)
{
    struct entry entry = {outer->name, .walk = walk, .archive = archive, .descriptor = -1};
    struct text name = {0};
    if (archive_format(archive) != ARCHIVE_FORMAT_RAW) {
        const char *own = archive_entry_pathname(header);
        own = own ? own : "(unnamed)";
        text_printf(&name, "%s%s%s", outer->name ? outer->name : "", outer->name ? "/" : "",
                    own + (starts_with(own, "./") ? 2 : 0));
        entry.name = text_string(&name);
        entry.size = (uint64_t)MAX(archive_entry_size(header), 0);
    }
    if (++walk->entries > LIMIT_ARCHIVE_ENTRIES)
        walk->error = fail(CUDBGCORE_INVALID, "it has more than %d entries", LIMIT_ARCHIVE_ENTRIES);
    else if (entry.size > walk->limit)
        walk->error = too_large(walk);
    else if (archive_entry_is_encrypted(header))
        walk->error = fail(CUDBGCORE_INVALID, "%s is encrypted; unpack it first", entry.name);
    else if (archive_entry_filetype(header) == AE_IFREG)
        walk_entry(walk, &entry, depth + 1);
    text_free(&name);
}

// False when the entry is neither compressed nor an archive.
static bool walk_archive(struct walk *walk, struct entry *entry, struct archive *archive, bool is_open,
                         unsigned depth)
{
    struct archive_entry *header;
    int result = is_open ? archive_read_next_header(archive, &header) : ARCHIVE_FATAL;
    bool is_compressed = archive_filter_count(archive) > 1;
    if (!is_compressed &&
        (result == ARCHIVE_EOF || (result >= ARCHIVE_WARN && archive_format(archive) == ARCHIVE_FORMAT_RAW)))
        return false;
    for (; result == ARCHIVE_OK || result == ARCHIVE_WARN;
         result = archive_read_next_header(archive, &header)) {
        walk_member(walk, entry, archive, header, depth);
        if (walk->error || walk->is_done || archive_format(archive) == ARCHIVE_FORMAT_RAW)
            return true;
    }
    if (result != ARCHIVE_EOF && !walk->error)
        damage_note(walk->how->damage, "%s is cut or damaged (%s)",
                    entry->name ? entry->name : "the archive or compressed file",
                    archive_error_string(archive) ? archive_error_string(archive) : "no reason given");
    return true;
}

static void walk_entry(struct walk *walk, struct entry *entry, unsigned depth)
{
    struct {
        uint8_t start[START_SIZE];
        struct feed feed;
    } *room = malloc(sizeof *room);
    struct archive *archive = room ? new_reader() : NULL;
    if (!archive) {
        walk->error = fail_memory();
        free(room);
        return;
    }
    size_t size = entry_read(entry, room->start, START_SIZE);
    entry->start = (struct span){room->start, size};
    entry->position = 0;
    room->feed.entry = entry;
    bool is_wrapped = size && !is_elf(entry->start);
    if (is_wrapped && depth > LIMIT_WRAPPING_DEPTH)
        walk->error = fail(CUDBGCORE_INVALID, "it is wrapped more than %d times", LIMIT_WRAPPING_DEPTH);
    // A zip is read best from its end, which needs a file.
    else if (is_wrapped && entry->store && !store_is_packed(entry->store))
        is_wrapped =
            walk_archive(walk, entry, archive,
                         archive_read_open_fd(archive, entry->descriptor, PIECE_SIZE) == ARCHIVE_OK, depth);
    else if (is_wrapped)
        is_wrapped = walk_archive(
            walk, entry, archive,
            archive_read_open(archive, &room->feed, NULL, feed_archive, NULL) == ARCHIVE_OK, depth);
    archive_read_free(archive);
    entry->has_ended |= entry->position != 0;
    entry->position = 0;
    if (!is_wrapped && !walk->error)
        offer(walk, entry);
    entry->start = (struct span){0};
    free(room);
}

failure *unwrap_each(const char *path, const struct unwrapping *how, entry_visitor *visit, void *context)
{
    struct walk walk = {how, visit, context, how->limit ? how->limit : LIMIT_UNPACKED_SIZE};
    struct entry entry = {.walk = &walk};
    struct stat status;
    entry.descriptor = same_text(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (entry.descriptor < 0)
        return fail_errno("cannot open it");
    if (isatty(entry.descriptor))
        walk.error =
            fail(CUDBGCORE_NOT_A_CORE, "it is a terminal; send a core through a pipe, or name a file");
    else if (fstat(entry.descriptor, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
        walk.error = store_open_descriptor(entry.descriptor, &entry.store);
    if (entry.store) {
        store_log_to(entry.store, how->damage);
        entry.size = store_size(entry.store);
    }
    if (!walk.error)
        walk_entry(&walk, &entry, 0);
    store_close(entry.store);
    close(entry.descriptor);
    return walk.error;
}

struct choice {
    const struct unwrapping *how;
    entry_visitor *visit;
    void *context;
    size_t count, matches;
    struct text names;
};

static failure *choose(void *context, struct entry *entry, bool *is_done)
{
    struct choice *choice = context;
    const char *chosen = choice->how->chosen, *name = entry->name;
    chosen = chosen && starts_with(chosen, "./") ? chosen + 2 : chosen;
    if (chosen && !name)
        return fail(CUDBGCORE_INVALID, "it is no archive, so --entry does not apply");
    if (name && choice->count++ <= MOST_NAMES_SHOWN)
        text_printf(&choice->names, "%s%.200s", choice->count > 1 ? ", " : "",
                    choice->count > MOST_NAMES_SHOWN ? "..." : name);
    const char *tail = chosen && strlen(name) > strlen(chosen) ? name + strlen(name) - strlen(chosen) : name;
    if (chosen && (!same_text(tail, chosen) || (tail > name && tail[-1] != '/')))
        return NULL;
    *is_done = chosen && tail == name && choice->matches == 0;
    return choice->matches++ ? NULL : choice->visit(choice->context, entry, is_done);
}

failure *unwrap_one(const char *path, const struct unwrapping *how, entry_visitor *visit, void *context)
{
    struct choice choice = {how, visit, context};
    size_t warnings = how->damage->count;
    failure *error = unwrap_each(path, how, choose, &choice);
    if (!error && choice.matches > 1)
        error = fail(CUDBGCORE_INVALID,
                     "it holds %zu cores; choose one with --entry, or give them all to triage: %s",
                     choice.count, text_string(&choice.names));
    else if (!error && !choice.matches && choice.count)
        error = fail(CUDBGCORE_NOT_FOUND, "it has no entry %s; its cores are: %s", how->chosen,
                     text_string(&choice.names));
    else if (!error && !choice.matches)
        error = how->damage->count > warnings
                    ? fail(CUDBGCORE_DAMAGED, "no core was found in the part of it that can be unpacked")
                    : fail(CUDBGCORE_NOT_A_CORE, "it is an archive that holds no such core");
    text_free(&choice.names);
    return error;
}

static failure *keep_store(void *out, struct entry *entry, bool *is_done)
{
    (void)is_done;
    return entry_store(entry, out);
}

failure *unwrap_store(const char *path, const struct unwrapping *how, struct store **out)
{
    struct store *store = NULL;
    failure *error = unwrap_one(path, how, keep_store, (void *)&store);
    if (error)
        store_close(store);
    else
        *out = store;
    return error;
}
