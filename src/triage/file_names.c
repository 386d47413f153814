// What the name of a file tells.
#include "triage/file_names.h"

#include "triage/triage.h"

#include <ctype.h>
#include <regex.h>

#define COMPRESSED ".gz.zst.zstd.xz.lz4.bz2"
#define ARCHIVES ".tar.tgz.tzst.txz.tbz2.zip.7z.rar"
#define CORES ".core.nvcudmp.cudacore"

// Compiling one takes far longer than matching it, so each is kept.
struct pattern {
    const char *text;
    bool is_compiled;
    regex_t compiled;
};

// The text of the pattern's second group, or NULL.
static const char *extract(struct pattern *pattern, const char *name, struct arena *arena)
{
    regmatch_t parts[3];
    heap_watch();
    pattern->is_compiled =
        pattern->is_compiled ||
        (heap_has_room(0) && regcomp(&pattern->compiled, pattern->text, REG_EXTENDED | REG_ICASE) == 0);
    bool matches = pattern->is_compiled && regexec(&pattern->compiled, name, COUNT_OF(parts), parts, 0) == 0;
    heap_end_watch();
    return matches ? arena_string(arena, name + parts[2].rm_so, (size_t)(parts[2].rm_eo - parts[2].rm_so))
                   : NULL;
}

void record_read_name(struct core_record *record, struct arena *arena)
{
    static struct pattern host_of_run = {"^(cuda-)(.+)-[0-9]+-[0-9]+(\\.[0-9]+)?\\.core"};
    static struct pattern host_of_driver = {"^(core_[0-9]+_)(.+)_[0-9]+\\.nvcudmp"};
    static struct pattern rank_in_name = {"(^|[^a-z])rank[-_=. ]?([0-9]{1,9})([^0-9]|$)"};
    static struct pattern rank_in_folder = {"(^|/)rank[-_=. ]?([0-9]{1,9})/[^/]*$"};
    const char *whole = arena_printf(arena, "%s%s%s", record->path, record->entry ? "/" : "",
                                     record->entry ? record->entry : "");
    char *name = whole ? arena_string(arena, basename(whole), strlen(basename(whole))) : NULL;
    if (!name)
        return;
    if (!record->host)
        record->host = extract(&host_of_run, name, arena);
    if (!record->host)
        record->host = extract(&host_of_driver, name, arena);
    for (char *local = name; (local = strcasestr(local, "local"));)
        memset(local, 'x', MIN(strlen(local), strlen("local_r")));
    const char *digits = extract(&rank_in_name, name, arena);
    digits = digits ? digits : extract(&rank_in_folder, whole, arena);
    if (digits && !record->rank.present) {
        record->rank = (struct optional){true, strtoull(digits, NULL, 10)};
        record->rank_source = RANK_FROM_NAME;
    }
}

// The length of the suffix that the name's first `length` bytes end with, if it is in the list; or 0.
static size_t suffix_among(const char *name, size_t length, const char *suffixes)
{
    const char *dot = memrchr(name, '.', length);
    size_t size = dot ? (size_t)(name + length - dot) : 0;
    for (const char *suffix = suffixes; dot && suffix; suffix = strchr(suffix + 1, '.'))
        if (strncasecmp(dot, suffix, size) == 0 && (suffix[size] == '.' || !suffix[size]))
            return size;
    return 0;
}

static size_t length_without(const char *name, const char *suffixes)
{
    size_t length = strlen(name);
    for (size_t size; (size = suffix_among(name, length, suffixes));)
        length -= size;
    return length;
}

size_t name_length_unwrapped(const char *path)
{
    return length_without(path, COMPRESSED ARCHIVES);
}

size_t name_length_of_stem(const char *path)
{
    return length_without(path, COMPRESSED ARCHIVES CORES);
}

// "core", alone or before one part that has a number.
static bool is_named_core(const char *name, size_t length)
{
    size_t rest = strlen("core");
    return strncasecmp(name, "core", rest) == 0 &&
           (length == rest || (strchr("._-", name[rest]) && strcspn(name, "0123456789") < length &&
                               !memchr(name + rest + 1, '.', length - rest - 1)));
}

enum name_kind name_kind_of(const char *path)
{
    const char *name = basename(path);
    size_t length = name_length_unwrapped(name);
    const char *dot = memrchr(name, '.', length);
    // A name that was taken gets a number after it.
    bool is_numbered = dot && dot + 1 + strspn(dot + 1, "0123456789") == name + length;
    if (suffix_among(name, is_numbered ? (size_t)(dot - name) : length, CORES) || is_named_core(name, length))
        return NAMED_LIKE_CORE;
    if (suffix_among(name, length_without(name, COMPRESSED), ARCHIVES))
        return NAMED_LIKE_ARCHIVE;
    if (suffix_among(name, strlen(name), ".lz4"))
        return NAMED_LIKE_PACKED;
    return dot && isalpha((unsigned char)dot[1]) ? NAMED_OTHERWISE : NAMED_BARELY;
}
