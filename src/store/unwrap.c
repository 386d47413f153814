#include "store/unwrap.h"

#include "store/walk.h"

#include "base/text.h"

#include <archive_entry.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { START_SIZE = 1024, TAR_BLOCK_SIZE = 512 };

#define GZIP_MAGIC "\x1f\x8b"

static void walk_entry(struct entry *entry);

static struct entry entry_inside(struct entry *outer)
{
    return (struct entry){outer->name, .walk = outer->walk, .outer = outer, .depth = outer->depth + 1};
}

static void entry_free(struct entry *entry)
{
    store_close(entry->store);
    failure_free(entry->problem);
}

static void pass_over(const struct entry *entry)
{
    const struct walk *walk = entry->walk;
    if (walk->how->pass_over)
        walk->how->pass_over(walk->context, entry);
    else
        damage_absorb(walk->how->damage, entry_failure(entry));
}

// Consumes `error`. One that was met while reading is the cause.
static void fail_walk(struct walk *walk, failure *error)
{
    if (walk->error)
        failure_free(error);
    else
        walk->error = error;
}

static void offer(struct entry *entry)
{
    struct walk *walk = entry->walk;
    if (entry->name && !walk->how->is_wanted(entry->start)) {
        pass_over(entry);
        return;
    }
    walk->visits++;
    walk->is_visiting = entry->is_visited = true;
    fail_walk(walk, walk->visit(walk->context, entry, &walk->is_done));
    walk->is_visiting = false;
}

// Adds a path in an archive to that of the folder which it starts from, without its . and .. parts.
static void add_path(struct text *path, const char *parts)
{
    for (size_t length; *parts; parts += length + (parts[length] == '/')) {
        length = strcspn(parts, "/");
        const char *slash = strrchr(text_string(path), '/');
        if (length == 2 && starts_with(parts, "..") && path->length &&
            !same_text(slash ? slash + 1 : path->bytes, ".."))
            text_truncate(path, slash ? (size_t)(slash - path->bytes) : 0);
        else if (length > 1 || (length && *parts != '.'))
            text_printf(path, "%s%.*s", path->length ? "/" : "", (int)length, parts);
    }
}

static void add_member_name(struct text *name, const struct entry *archive, const char *own)
{
    text_printf(name, "%s%s%s", archive->name ? archive->name : "", archive->name ? "/" : "",
                own + (starts_with(own, "./") ? 2 : 0));
}

static void pass_over_link(struct entry *link, struct archive_entry *header)
{
    const char *hard = archive_entry_hardlink(header), *symbolic = archive_entry_symlink(header);
    struct text target = {0};
    if (hard) {
        add_member_name(&target, link->outer, hard);
    } else if (*symbolic == '/') {
        text_add(&target, symbolic);
    } else {
        add_path(&target, link->name);
        add_path(&target, "..");
        add_path(&target, symbolic);
    }
    link->kind = hard ? ENTRY_HARD_LINK : ENTRY_SYMBOLIC_LINK;
    link->target = text_string(&target);
    pass_over(link);
    text_free(&target);
}

static void walk_member(struct entry *member, struct archive_entry *header)
{
    struct walk *walk = member->walk;
    struct text name = {0};
    const char *own = archive_entry_pathname(header);
    add_member_name(&name, member->outer, own ? own : "(unnamed)");
    member->name = text_string(&name);
    member->size = (uint64_t)MAX(archive_entry_size(header), 0);
    member->has_ended = archive_entry_is_encrypted(header);
    if (member->has_ended)
        entry_break(member, "encrypted");
    if (++walk->entries > LIMIT_ARCHIVE_ENTRIES)
        fail_walk(walk, fail(CUDBGCORE_INVALID, "it has more than %d entries", LIMIT_ARCHIVE_ENTRIES));
    else if (member->size > walk->limit)
        fail_walk(walk, walk_too_large(walk));
    else if (archive_entry_hardlink(header) || archive_entry_symlink(header))
        pass_over_link(member, header);
    else if (archive_entry_filetype(header) == AE_IFREG)
        walk_entry(member);
    text_free(&name);
}

// An archive can end before the wrapping around it does, whose checksum covers it.
static void read_to_end(struct entry *entry)
{
    uint8_t piece[PIECE_SIZE];
    while (entry->outer && !entry->store && entry_read_some(entry, piece, sizeof piece))
        ;
}

// This and the next are false when the entry turns out to be something else.
static bool walk_archive(struct entry *entry)
{
    struct walk *walk = entry->walk;
    // It lists its members at its end.
    if (span_starts_with(entry->start, SEVEN_ZIP_MAGIC))
        fail_walk(walk, entry_spool(entry));
    struct reader *reader = reader_open(entry, false);
    if (!reader)
        fail_walk(walk, fail_memory());
    if (!reader || !reader_has_recognised(reader)) {
        reader_close(reader);
        return false;
    }
    struct entry whole = entry_inside(entry);
    whole.kind = ENTRY_ARCHIVE;
    whole.has_ended = true;
    uint64_t visits = walk->visits;
    for (bool has_more = true; has_more && !walk->error && !walk->is_done;) {
        struct entry member = entry_inside(entry);
        struct archive_entry *header = reader_next(reader, &whole, &member);
        if ((has_more = header != NULL))
            walk_member(&member, header);
        entry_free(&member);
    }
    reader_close(reader);
    read_to_end(entry);
    whole.holds_wanted = walk->visits > visits;
    if (entry_problem(&whole) && !walk->error)
        pass_over(&whole);
    entry_free(&whole);
    return true;
}

static bool walk_compressed(struct entry *entry)
{
    struct entry inner = entry_inside(entry);
    inner.is_decompressed = true;
    bool is_gzip = span_starts_with(entry->start, GZIP_MAGIC);
    struct reader *reader = is_gzip ? NULL : reader_open(entry, true);
    if (is_gzip ? !gzip_open(&inner) : !reader)
        fail_walk(entry->walk, fail_memory());
    if (reader)
        reader_next(reader, &inner, &inner);
    bool is_compressed = !reader || reader_has_recognised(reader);
    if (is_compressed && !entry->walk->error)
        walk_entry(&inner);
    if (is_gzip)
        gzip_close(&inner);
    reader_close(reader);
    entry_free(&inner);
    return is_compressed;
}

static bool looks_compressed(struct span start)
{
    // gzip, zstd, xz, bzip2, lz4 and its legacy form; and then a skippable frame, whose first byte varies.
    static const char *const magics[] = {GZIP_MAGIC, "\x28\xb5\x2f\xfd", "\xfd\x37zXZ",
                                         "BZh",      "\x04\x22\x4d\x18", "\x02\x21\x4c\x18"};
    for (size_t i = 0; i < COUNT_OF(magics); i++)
        if (span_starts_with(start, magics[i]))
            return true;
    return start.size && span_starts_with((struct span){start.bytes + 1, start.size - 1}, "\x2a\x4d\x18");
}

// libarchive would take a file whose start was lost to zeros for a tar.
static bool may_be_wrapped(const struct entry *entry)
{
    static const uint8_t zeros[TAR_BLOCK_SIZE];
    return memcmp(entry->start.bytes, zeros, MIN(entry->start.size, sizeof zeros)) != 0 &&
           !span_starts_with(entry->start, ELFMAG) && !entry->walk->how->is_wanted(entry->start);
}

static void walk_entry(struct entry *entry)
{
    struct walk *walk = entry->walk;
    uint8_t start[START_SIZE];
    entry->start = (struct span){start, entry_read(entry, start, sizeof start)};
    entry->position = 0;
    bool is_wrapped = may_be_wrapped(entry);
    if (is_wrapped && entry->depth > LIMIT_WRAPPING_DEPTH)
        fail_walk(walk, fail(CUDBGCORE_INVALID, "it is wrapped more than %d times", LIMIT_WRAPPING_DEPTH));
    else if (is_wrapped)
        is_wrapped = looks_compressed(entry->start) ? walk_compressed(entry) : walk_archive(entry);
    // What libarchive has read beyond the start is gone.
    entry->has_ended |= entry->position > entry->start.size;
    entry->position = 0;
    if (!is_wrapped && !walk->error)
        offer(entry);
    entry->start = (struct span){0};
}

static size_t pull_descriptor(struct entry *entry, void *buffer, size_t size)
{
    ssize_t count = TEMP_FAILURE_RETRY(read(*(const int *)entry->source, buffer, size));
    if (count < 0)
        entry_break(entry, strerror(errno));
    return (size_t)MAX(count, 0);
}

failure *unwrap_each(const char *path, const struct unwrapping *how, entry_visitor *visit, void *context)
{
    struct walk walk = {how, visit, context, how->limit ? how->limit : LIMIT_UNPACKED_SIZE};
    struct stat status;
    int descriptor = same_text(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                          : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return fail_errno("cannot open it");
    struct entry entry = {.walk = &walk, .pull = pull_descriptor, .source = &descriptor};
    if (isatty(descriptor))
        walk.error =
            fail(CUDBGCORE_NOT_A_CORE, "it is a terminal; send a core through a pipe, or name a file");
    else if (fstat(descriptor, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
        walk.error = store_open_descriptor(descriptor, &entry.store);
    if (entry.store) {
        store_log_to(entry.store, how->damage);
        entry.size = store_size(entry.store);
    }
    if (!walk.error)
        walk_entry(&entry);
    if (entry.store)
        fail_walk(&walk, store_check(entry.store));
    entry_free(&entry);
    close(descriptor);
    return walk.error;
}
