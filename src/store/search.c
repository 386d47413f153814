#include "store/search.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static failure *add_file(struct search_result *result, const char *path, bool is_named)
{
    struct found_file *file = ARRAY_PUSH(&result->files);
    if (file)
        *file = (struct found_file){arena_string(&result->seen.arena, path, strlen(path)), is_named};
    return file && file->path ? NULL : fail_memory();
}

static bool is_new(struct search_result *result, const struct stat *status)
{
    uint64_t key[] = {status->st_dev, status->st_ino};
    return !map_get(&result->seen, key, sizeof key) && map_put(&result->seen, key, sizeof key, result);
}

// Links to folders are not followed below the top, since they may lead anywhere.
static bool is_wanted(struct search_result *result, const FTSENT *entry)
{
    struct stat status;
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR)
        return true;
    if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP || stat(entry->fts_path, &status) != 0)
        return false;
    // Hard links count as cores of their own; a symbolic link is another name for one.
    return (S_ISREG(status.st_mode) || entry->fts_level == 0) &&
           (is_new(result, &status) || (entry->fts_info == FTS_F && entry->fts_level && status.st_nlink > 1));
}

failure *search_path(const char *path, struct search_result *result)
{
    struct stat status;
    if (same_text(path, "-"))
        return add_file(result, path, true);
    if (stat(path, &status) != 0)
        return fail_errno("%s: cannot open it", path);
    if (S_ISDIR(status.st_mode) && !is_new(result, &status))
        return NULL;
    result->has_folder |= S_ISDIR(status.st_mode);
    FTS *walk =
        fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    failure *error = walk ? NULL : fail_errno("%s: cannot search it", path);
    for (const FTSENT *entry; !error && (entry = fts_read(walk));)
        if (is_wanted(result, entry))
            error = add_file(result, entry->fts_path, entry->fts_level == 0);
    if (walk)
        fts_close(walk);
    return error;
}

void search_free(struct search_result *result)
{
    free(result->files.items);
    map_free(&result->seen, NULL);
}
