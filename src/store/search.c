#include "store/search.h"

#include <errno.h>
#include <fts.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>

typedef ARRAY(const char *) path_list;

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

// Following it would search all around what was asked for.
static bool leads_upward(const char *link)
{
    char folder[PATH_MAX], target[PATH_MAX], place[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", link);
    return realpath(link, target) && realpath(dirname(folder), place) && starts_with(place, target) &&
           (same_text(target, "/") || strchr("/", place[strlen(target)]));
}

static bool is_wanted(struct search_result *result, const FTSENT *entry, bool is_named)
{
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR ||
        entry->fts_info == FTS_SLNONE)
        return true;
    if (entry->fts_info != FTS_F && !(is_named && entry->fts_info == FTS_DEFAULT))
        return false;
    // Hard links count as cores of their own; a symbolic link is another name for one.
    return is_new(result, entry->fts_statp) || (entry->fts_level && entry->fts_statp->st_nlink > 1);
}

// Follows the path itself, and adds the links below it to the list.
static failure *search_tree(const char *path, bool is_named, struct search_result *result, path_list *links)
{
    if (!heap_has_room(0))
        return fail_memory();
    FTS *walk =
        fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    failure *error = walk ? NULL : fail_errno("%s: cannot search it", path);
    for (FTSENT *entry; !error && (entry = fts_read(walk));) {
        heap_note(entry->fts_errno == ENOMEM);
        bool is_top = is_named && entry->fts_level == 0;
        result->has_folder |= entry->fts_info == FTS_D;
        if (entry->fts_info == FTS_D && !is_new(result, entry->fts_statp)) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_SL && !leads_upward(entry->fts_path)) {
            const char **link = ARRAY_PUSH(links);
            if (!link || !(*link = arena_string(&result->seen.arena, entry->fts_path, entry->fts_pathlen)))
                error = fail_memory();
        } else if (is_wanted(result, entry, is_top)) {
            error = add_file(result, entry->fts_path, is_top);
        }
    }
    // At its end, fts_read leaves errno 0.
    heap_end_watch();
    if (walk)
        fts_close(walk);
    return error;
}

failure *search_path(const char *path, struct search_result *result)
{
    if (same_text(path, "-"))
        return add_file(result, path, true);
    if (lstat(path, &(struct stat){0}) != 0)
        return fail_errno("%s: cannot open it", path);
    // Links come last, so that a file goes by its own name where it has one.
    path_list links = {0};
    failure *error = search_tree(path, true, result, &links);
    for (size_t i = 0; !error && i < links.count; i++)
        error = search_tree(links.items[i], false, result, &links);
    free(links.items);
    return error;
}

void search_free(struct search_result *result)
{
    free(result->files.items);
    map_free(&result->seen, NULL);
}
