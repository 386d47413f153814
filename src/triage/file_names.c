// What the name of a core's file tells.
#include "triage/triage.h"

#include <regex.h>

// The text of the pattern's second group, or NULL.
static const char *extract(const char *pattern, const char *name, struct arena *arena)
{
    regex_t compiled;
    regmatch_t parts[3];
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE) != 0)
        return NULL;
    bool matches = regexec(&compiled, name, COUNT_OF(parts), parts, 0) == 0;
    regfree(&compiled);
    return matches ? arena_string(arena, name + parts[2].rm_so, (size_t)(parts[2].rm_eo - parts[2].rm_so))
                   : NULL;
}

void record_read_name(struct core_record *record, struct arena *arena)
{
    const char *whole = arena_printf(arena, "%s%s%s", record->path, record->entry ? "/" : "",
                                     record->entry ? record->entry : "");
    char *name = whole ? arena_string(arena, basename(whole), strlen(basename(whole))) : NULL;
    if (!name)
        return;
    // Those of run, and of the driver.
    if (!record->host)
        record->host = extract("^(cuda-)(.+)-[0-9]+-[0-9]+(\\.[0-9]+)?\\.core", name, arena);
    if (!record->host)
        record->host = extract("^(core_[0-9]+_)(.+)_[0-9]+\\.nvcudmp", name, arena);
    for (char *local = name; (local = strcasestr(local, "local"));)
        memset(local, 'x', MIN(strlen(local), strlen("local_r")));
    const char *digits = extract("(^|[^a-z])rank[-_=. ]?([0-9]{1,9})([^0-9]|$)", name, arena);
    digits = digits ? digits : extract("(^|/)rank[-_=. ]?([0-9]{1,9})/[^/]*$", whole, arena);
    if (digits && !record->rank.present) {
        record->rank = (struct optional){true, strtoull(digits, NULL, 10)};
        record->rank_source = RANK_FROM_NAME;
    }
}

bool is_named_like_core(const char *path)
{
    struct arena arena = {0};
    bool matches = extract("(^core([._-][^.]*[0-9][^.]*)?$|\\.)?(^core([._-][^.]*[0-9][^.]*)?|\\.core|\\."
                           "nvcudmp|\\.cudacore)(\\.(gz|zst|xz|lz4|bz2))?$",
                           basename(path), &arena) != NULL;
    arena_free(&arena);
    return matches;
}
