#include "launch/spool.h"

#include "base/output_file.h"
#include "journal.h"
#include "launch/dump.h"
#include "launch/settings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_NAMESAKES = 10000 };

// In seconds. Making the spool again too soon would fail the job's `rm -r out; mkdir out`.
static const double shortest_absence = 0.25, longest_absence = 10;

// Takes over one that a recorder has made.
static bool open_own_folder(int parent, const char *path, mode_t mode, int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    mkdirat(parent, path, 0700);
    *descriptor = openat(parent, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (*descriptor < 0)
        return false;
    // Some file systems have no owners or modes.
    if (fchown(*descriptor, geteuid(), (gid_t)-1) == 0)
        fchmod(*descriptor, mode);
    return true;
}

// Root's job may become any user. Anyone who knows the inbox's name may then write there, and only the job is
// told that name.
static failure *establish(struct spool *spool)
{
    bool is_root = geteuid() == 0;
    if (!open_own_folder(AT_FDCWD, spool->path, is_root ? 0711 : 0700, &spool->descriptor) ||
        !open_own_folder(spool->descriptor, basename(spool->inbox), is_root ? 01733 : 0700,
                         &spool->inbox_descriptor))
        return fail_errno("cannot write to %s", spool->folder);
    inotify_add_watch(spool->events, spool->inbox, IN_CREATE | IN_CLOSE_WRITE | IN_MOVED_TO);
    return NULL;
}

failure *spool_open(struct spool *spool, const char *folder)
{
    uint64_t chance[2];
    *spool = (struct spool){folder, .descriptor = -1, .inbox_descriptor = -1,
                            .events = inotify_init1(IN_CLOEXEC | IN_NONBLOCK)};
    if (getrandom(chance, sizeof chance, 0) != sizeof chance)
        return fail_errno("cannot name a folder in %s", folder);
    snprintf(spool->path, sizeof spool->path, "%s/" SPOOL_PREFIX "%d-%08" PRIx32, folder, getpid(),
             (uint32_t)chance[0]);
    snprintf(spool->inbox, sizeof spool->inbox, "%.1024s/%016" PRIx64, spool->path, chance[1]);
    return establish(spool);
}

void spool_restore(struct spool *spool, bool is_in_use)
{
    struct stat named, held;
    bool exists = stat(spool->inbox, &named) == 0;
    if (exists && fstat(spool->inbox_descriptor, &held) == 0 && named.st_ino == held.st_ino)
        return;
    spool->was_removed = true;
    if (spool->missing_since == 0)
        spool->missing_since = seconds_now();
    double absence = seconds_now() - spool->missing_since;
    if (!exists && (absence < shortest_absence || (!is_in_use && access(spool->folder, F_OK) != 0) ||
                    (absence < longest_absence && is_open_anywhere(spool->folder))))
        return;
    make_folder(spool->folder, job_folder_mode());
    failure_free(establish(spool));
    spool->missing_since = 0;
}

// Host names have hyphens too, so the numbers are taken from the end.
static struct spooled parse_name(const char *name)
{
    static const struct {
        const char *pattern;
        enum spooled_kind kind;
        int numbers;
    } forms[] = {{CORE_PREFIX "*-*-*.core", SPOOLED_CORE, 2},
                 {CORE_PREFIX "*-*-*.core" GZIP_SUFFIX, SPOOLED_CORE, 2},
                 {MARK_PREFIX "*-*", SPOOLED_MARK, 1},
                 {PIPE_PREFIX "*-*", SPOOLED_PIPE, 1},
                 {JOURNAL_PREFIX "*-*", SPOOLED_JOURNAL, 1}};
    struct spooled file = {SPOOLED_OTHER};
    snprintf(file.name, sizeof file.name, "%s", name);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (fnmatch(forms[i].pattern, name, 0) != 0)
            continue;
        const char *host = name + strcspn(forms[i].pattern, "*"), *end = host + strlen(host);
        for (int left = forms[i].numbers; left; left--)
            end = memrchr(host, '-', (size_t)(end - host));
        file.kind = forms[i].kind;
        file.pid = (pid_t)strtol(end + 1, NULL, 10);
        snprintf(file.host, sizeof file.host, "%.*s", (int)(end - host), host);
    }
    return file;
}

spooled_list spool_list(const struct spool *spool)
{
    spooled_list files = {0};
    DIR *inbox = opendir(spool->inbox);
    heap_note(!inbox && errno == ENOMEM);
    if (!inbox)
        return files;
    for (const struct dirent *found; (found = readdir(inbox));)
        ARRAY_ADD(&files, parse_name(found->d_name));
    closedir(inbox);
    return files;
}

// Moves a file to FOLDER/NAME.coreSUFFIX, or else to NAME.2.core and so on.
static failure *move_arrival(struct arrival *arrival, const char *from, const char *folder,
                             const char *suffix)
{
    char name[NAME_MAX + 1], path[PATH_MAX];
    int stem = (int)(strlen(arrival->name) - strlen(".core"));
    memcpy(name, arrival->name, sizeof name);
    for (int copy = 2; copy < MOST_NAMESAKES; copy++) {
        snprintf(path, sizeof path, "%s/%s%s", folder, name, suffix);
        if (rename_without_replacing(from, path)) {
            memcpy(arrival->name, name, sizeof name);
            memcpy(arrival->path, path, sizeof path);
            return NULL;
        }
        if (errno != EEXIST)
            break;
        snprintf(name, sizeof name, "%.*s.%d.core", stem, arrival->name, copy);
    }
    return fail_errno("cannot move %s to %s", from, folder);
}

failure *spool_admit(const struct spool *spool, const struct spooled *core, struct arrival *arrival)
{
    char from[PATH_MAX];
    struct stat status;
    snprintf(from, sizeof from, "%s/%s", spool->inbox, core->name);
    if (lstat(from, &status) != 0)
        return fail_errno("cannot find %s", from);
    const char *suffix = same_text(strrchr(from, '.'), GZIP_SUFFIX) ? GZIP_SUFFIX : "";
    const char *ending = strchr(strrchr(from, '-'), '.');
    *arrival = (struct arrival){.pid = core->pid};
    memcpy(arrival->host, core->host, sizeof arrival->host);
    // The driver's %t is the time of cuInit.
    snprintf(arrival->name, sizeof arrival->name, CORE_PREFIX "%s-%d-%lld%.*s", core->host, core->pid,
             (long long)status.st_mtime, (int)(strlen(ending) - strlen(suffix)), ending);
    failure *error = move_arrival(arrival, from, spool->path, suffix);
    if (error)
        return error;
    // Only here is it out of the job's reach. We would write through a link with our own rights.
    if (lstat(arrival->path, &status) != 0 || !S_ISREG(status.st_mode) || (status.st_nlink > 1 && !geteuid()))
        return fail(CUDBGCORE_INVALID, "%s is a link or a special file, and is left alone", arrival->path);
    chmod(arrival->path, 0600);
    arrival->path[strlen(arrival->path) - strlen(suffix)] = 0;
    return NULL;
}

const char *arrival_suffix(const struct arrival *arrival)
{
    static const char *const suffixes[] = {"", PACKED_SUFFIX, GZIP_SUFFIX};
    char path[PATH_MAX + sizeof PACKED_SUFFIX];
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        snprintf(path, sizeof path, "%s%s", arrival->path, suffixes[i]);
        if (access(path, F_OK) == 0)
            return suffixes[i];
    }
    return "";
}

failure *spool_deliver(const struct spool *spool, struct arrival *arrival)
{
    const char *suffix = arrival_suffix(arrival);
    size_t length = strlen(arrival->path);
    snprintf(arrival->path + length, sizeof arrival->path - length, "%s", suffix);
    return move_arrival(arrival, arrival->path, spool->folder, suffix);
}

uint64_t spool_neighbours_progress(const struct spool *spool)
{
    struct text pattern = {0};
    text_add_unglobbed(&pattern, spool->folder, strlen(spool->folder));
    text_add(&pattern, "/" SPOOL_PREFIX "*/*/");
    size_t inboxes = pattern.length;
    text_add(&pattern, PIPE_PREFIX "*");
    uint64_t progress = dump_progress(text_string(&pattern)) != 0;
    text_truncate(&pattern, inboxes);
    text_add(&pattern, CORE_PREFIX "*");
    progress += dump_progress(text_string(&pattern));
    text_free(&pattern);
    return progress;
}

void spool_close(struct spool *spool, bool keep)
{
    spooled_list files = keep ? (spooled_list){0} : spool_list(spool);
    for (size_t i = 0; i < files.count; i++)
        if (!starts_with(files.items[i].name, CORE_PREFIX))
            unlinkat(spool->inbox_descriptor, files.items[i].name, 0);
    free(files.items);
    close(spool->events);
    close(spool->inbox_descriptor);
    close(spool->descriptor);
    if (!keep) {
        rmdir(spool->inbox);
        rmdir(spool->path);
    }
}
