#include "analysis/code/sources.h"

#include "base/phrase.h"
#include "base/text.h"
#include "store/store.h"

#include <strings.h>
#include <sys/stat.h>

struct loaded_file {
    struct span content; // allocated; empty when it is missing
    char *path;          // allocated
    enum source_match match;
    bool is_told;
};

static bool has_source_suffix(const char *path)
{
    static const char *const suffixes[] = {
        "cu",  "cuh", "c",   "cc",  "cpp", "cxx", "c++", "cppm", "h",    "hh",   "hpp",  "hxx",   "h++",
        "inl", "inc", "icc", "ipp", "tcc", "tpp", "txx", "hip",  "cl",   "cuf",  "f",    "for",   "f90",
        "f95", "f03", "f08", "py",  "jl",  "rs",  "ptx", "ll",   "llir", "mlir", "ttir", "ttgir", "mojo"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(suffixes); i++)
        if (strcasecmp(dot + 1, suffixes[i]) == 0)
            return true;
    return false;
}

static bool lies_under(const char *resolved, const char *folder)
{
    char own[PATH_MAX];
    return realpath(folder, own) && starts_with(resolved, own) && (!own[1] || resolved[strlen(own)] == '/');
}

static bool is_in_allowed_folder(const struct sources *sources, const char *resolved)
{
    for (size_t i = 0; i < sources->folder_count; i++)
        if (lies_under(resolved, sources->folders[i]))
            return true;
    // Services and containers start in the root folder without having chosen it.
    return !lies_under("/", ".") && lies_under(resolved, ".");
}

// A copy, since one page can quote more files than a process may keep open. Empty after a failure.
static struct span read_file(const char *path)
{
    struct store *store = NULL;
    failure_free(store_open(path, &store));
    uint64_t size = store ? store_size(store) : 0;
    uint8_t *bytes = size && size <= LIMIT_SOURCE_FILE ? heap_bytes(size) : NULL;
    bool is_read = bytes && store_read(store, 0, size, bytes);
    store_close(store);
    if (is_read)
        return (struct span){bytes, size};
    free(bytes);
    return (struct span){0};
}

static struct span without_byte_order_mark(struct span text)
{
    static const uint8_t mark[] = {0xef, 0xbb, 0xbf};
    if (text.size >= sizeof mark && memcmp(text.bytes, mark, sizeof mark) == 0)
        return (struct span){text.bytes + sizeof mark, text.size - sizeof mark};
    return text;
}

// Only the line endings may differ, as after a checkout on another system.
static bool may_have_size(struct span content, uint64_t size)
{
    struct span text = without_byte_order_mark(content);
    uint64_t lines = 0, bare = text.size;
    for (size_t i = 0; i < text.size; i++) {
        lines += text.bytes[i] == '\n';
        bare -= text.bytes[i] == '\r';
    }
    return size == 0 || size == content.size || size == bare || size == bare + lines;
}

// Keeps the file at `path` if it may be quoted, and matches better than those before it.
static void consider(const struct sources *sources, const struct source_file *wanted, const char *path,
                     struct loaded_file *file)
{
    char resolved[PATH_MAX];
    struct stat status;
    if (file->match == SOURCE_CONFIRMED || !realpath(path, resolved) || !has_source_suffix(resolved) ||
        stat(resolved, &status) != 0)
        return;
    bool is_confirmed =
        wanted->time && wanted->time == (uint64_t)status.st_mtime && wanted->size == (uint64_t)status.st_size;
    if (!is_confirmed && !is_in_allowed_folder(sources, resolved))
        return;
    struct span content = read_file(resolved);
    enum source_match match = !content.size                          ? SOURCE_MISSING
                              : is_confirmed                         ? SOURCE_CONFIRMED
                              : may_have_size(content, wanted->size) ? SOURCE_UNCONFIRMED
                                                                     : SOURCE_CHANGED;
    free((void *)(match > file->match ? file->content : content).bytes);
    if (match > file->match) {
        free(file->path);
        *file = (struct loaded_file){content, heap_checked(strdup(resolved)), match};
    }
}

// Under each folder, tries ever shorter tails of the recorded path.
static void search(const struct sources *sources, const struct source_file *wanted, struct loaded_file *file)
{
    if (strlen(wanted->path) >= PATH_MAX)
        return;
    for (size_t i = 0; i < sources->folder_count; i++)
        for (const char *tail = wanted->path; tail; tail = *tail ? strchr(tail + 1, '/') : NULL) {
            struct text path = {0};
            text_printf(&path, "%s/%s", sources->folders[i], tail);
            consider(sources, wanted, text_string(&path), file);
            text_free(&path);
        }
    consider(sources, wanted, wanted->path, file);
}

// Every unit that uses a header has a record of its own for it. NULL when memory runs out.
static struct loaded_file *load(struct sources *sources, const struct source_file *wanted)
{
    struct text key = {0};
    text_printf(&key, "%" PRIu64 " %" PRIu64 " %s", wanted->size, wanted->time, wanted->path);
    struct loaded_file *file = map_get(&sources->files, text_string(&key), key.length);
    if (!file && !heap_ran_out() &&
        (file = map_put_new(&sources->files, key.bytes, key.length, sizeof *file)))
        search(sources, wanted, file);
    text_free(&key);
    return file;
}

const char *sources_path(struct sources *sources, const struct source_file *wanted)
{
    struct loaded_file *file = load(sources, wanted);
    return file ? file->path : NULL;
}

struct source_line sources_line(struct sources *sources, const struct site *site)
{
    struct loaded_file *file = site->file && site->line ? load(sources, site->file) : NULL;
    if (file && file->match == SOURCE_MISSING && !file->is_told) {
        file->is_told = true;
        // Name one that --source-dir can help with.
        if (sources->missing_count++ == 0 || !has_source_suffix(sources->first_missing))
            sources->first_missing = site->file->path;
    }
    if (!file || file->match == SOURCE_MISSING)
        return (struct source_line){0};
    struct span text = without_byte_order_mark(file->content);
    const char *at = (const char *)text.bytes, *end = at + text.size;
    for (uint32_t line = 1; at < end; line++) {
        const char *stop = memchr(at, '\n', (size_t)(end - at));
        stop = stop ? stop : end;
        if (line == site->line)
            return (struct source_line){at, (size_t)(stop - at) - (stop > at && stop[-1] == '\r'),
                                        file->match};
        at = stop + (stop < end);
    }
    return (struct source_line){0};
}

// The words depend on the path alone, so that they do not tell a core's author which files exist. The path
// comes last, where a long one is cut.
static failure *fail_missing(const char *path, size_t others)
{
    struct text more = {0};
    if (others)
        text_printf(&more, " and %s", counted(others, "other file").text);
    failure *error =
        has_source_suffix(path)
            ? fail(CUDBGCORE_NOT_FOUND,
                   "cannot find the source as it was compiled (--source-dir names a folder to look in): %s%s",
                   path, text_string(&more))
            : fail(CUDBGCORE_NOT_FOUND, "a file without a source suffix is never quoted: %s%s", path,
                   text_string(&more));
    text_free(&more);
    return error;
}

failure *sources_require(struct sources *sources, const struct source_file *file)
{
    const struct loaded_file *loaded = load(sources, file);
    return !loaded ? fail_memory() : loaded->match == SOURCE_MISSING ? fail_missing(file->path, 0) : NULL;
}

void sources_tell_missing(struct sources *sources, struct damage *notices)
{
    if (sources->missing_count)
        damage_absorb(notices, fail_missing(sources->first_missing, sources->missing_count - 1));
    sources->missing_count = 0;
}

static void free_file(void *file)
{
    free((void *)((struct loaded_file *)file)->content.bytes);
    free(((struct loaded_file *)file)->path);
}

void sources_free(struct sources *sources)
{
    map_free(&sources->files, free_file);
}
