#include "analysis/sources.h"

#include "store/store.h"

struct loaded_file {
    struct store *store; // NULL when it was not found
    bool changed;
};

// Without a byte order mark.
static struct span file_text(struct store *store)
{
    static const uint8_t mark[] = {0xef, 0xbb, 0xbf};
    struct span text = store_whole(store);
    if (text.size >= sizeof mark && memcmp(text.bytes, mark, sizeof mark) == 0)
        return (struct span){text.bytes + sizeof mark, text.size - sizeof mark};
    return text;
}

// Only the line endings may differ, as after a checkout on another system.
static bool has_size(struct store *store, uint64_t size)
{
    struct span text = file_text(store);
    uint64_t lines = 0, bare = text.size;
    for (size_t i = 0; i < text.size; i++) {
        lines += text.bytes[i] == '\n';
        bare -= text.bytes[i] == '\r';
    }
    return size == 0 || size == store_size(store) || size == bare || size == bare + lines;
}

// Keeps the first file found, unless a later one has the right size. Returns whether the search is over.
static bool consider(struct loaded_file *file, const char *path, uint64_t size)
{
    struct store *store = NULL;
    failure_free(store_open(path, &store));
    bool usable = store && store_size(store) <= LIMIT_SOURCE_FILE, right = usable && has_size(store, size);
    if (usable && (right || !file->store)) {
        store_close(file->store);
        *file = (struct loaded_file){store, !right};
    } else {
        store_close(store);
    }
    return right;
}

// Under each folder, tries ever shorter tails of the recorded path.
static void search(const struct sources *sources, const struct source_file *wanted, struct loaded_file *file)
{
    bool done = false;
    for (size_t i = 0; i < sources->folder_count; i++)
        for (const char *tail = wanted->path; tail && !done; tail = *tail ? strchr(tail + 1, '/') : NULL) {
            struct text path = {0};
            text_printf(&path, "%s/%s", sources->folders[i], tail);
            done = consider(file, text_string(&path), wanted->size);
            text_free(&path);
        }
    if (!done)
        consider(file, wanted->path, wanted->size);
}

struct source_line sources_line(struct sources *sources, const struct site *site)
{
    if (!site->file || !site->line)
        return (struct source_line){0};
    uintptr_t key = (uintptr_t)site->file;
    struct loaded_file *file = map_get(&sources->files, &key, sizeof key);
    if (!file && (file = map_put_new(&sources->files, &key, sizeof key, sizeof *file)))
        search(sources, site->file, file);
    if (!file || !file->store)
        return (struct source_line){0};
    struct span text = file_text(file->store);
    const char *at = (const char *)text.bytes, *end = at + text.size;
    for (uint32_t line = 1; at < end; line++) {
        const char *stop = memchr(at, '\n', (size_t)(end - at));
        stop = stop ? stop : end;
        if (line == site->line)
            return (struct source_line){at, (size_t)(stop - at) - (stop > at && stop[-1] == '\r'),
                                        file->changed};
        at = stop + (stop < end);
    }
    return (struct source_line){0};
}

static void close_file(void *file)
{
    store_close(((struct loaded_file *)file)->store);
}

void sources_free(struct sources *sources)
{
    map_free(&sources->files, close_file);
}
