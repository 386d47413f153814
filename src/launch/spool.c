#include "launch/spool.h"

#include "journal.h"
#include "launch/dump.h"
#include "launch/settings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SWEEP_SECONDS = 2, MOST_NAMESAKES = 10000 };

struct entry {
    enum { ENTRY_OTHER, ENTRY_CORE, ENTRY_PIPE, ENTRY_JOURNAL } kind;
    char name[NAME_MAX + 1], host[NAME_MAX + 1];
    pid_t pid;
    bool is_local;
};
typedef ARRAY(struct entry) entry_list;

failure *spool_open(struct spool *spool, const char *folder)
{
    char *path;
    if (asprintf(&path, "%s/" SPOOL_PREFIX "XXXXXX", folder) < 0)
        return fail_memory();
    if (!mkdtemp(path)) {
        failure *error = fail_errno("cannot write to %s", folder);
        free(path);
        return error;
    }
    *spool = (struct spool){folder, path, open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    flock(spool->descriptor, LOCK_SH | LOCK_NB);
    return spool->descriptor < 0 ? fail_errno("cannot open %s", path) : NULL;
}

static bool is_locked(int folder, const char *name)
{
    int descriptor = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    bool locked = flock(descriptor, LOCK_EX | LOCK_NB) != 0;
    close(descriptor);
    return locked;
}

bool spool_is_tended(const char *path)
{
    return is_locked(AT_FDCWD, path);
}

// Host names have hyphens too, so the numbers are taken from the end.
static struct entry parse_entry(const char *name)
{
    static const char *const prefixes[] = {
        [ENTRY_CORE] = CORE_PREFIX, [ENTRY_PIPE] = PIPE_PREFIX, [ENTRY_JOURNAL] = JOURNAL_PREFIX};
    struct entry entry = {ENTRY_OTHER};
    snprintf(entry.name, sizeof entry.name, "%s", name);
    for (int kind = ENTRY_CORE; kind <= ENTRY_JOURNAL; kind++)
        if (starts_with(name, prefixes[kind]) &&
            (kind != ENTRY_CORE || same_text(strrchr(name, '.'), ".core"))) {
            entry.kind = kind;
            snprintf(entry.host, sizeof entry.host, "%s", name + strlen(prefixes[kind]));
        }
    for (int fields = entry.kind == ENTRY_CORE ? 2 : 1; fields && strchr(entry.host, '-'); fields--) {
        char *hyphen = strrchr(entry.host, '-');
        entry.pid = (pid_t)strtol(hyphen + 1, NULL, 10);
        *hyphen = 0;
    }
    entry.is_local = same_text(entry.host, own_host_name());
    return entry;
}

static entry_list list_entries(const struct spool *spool)
{
    entry_list entries = {0};
    DIR *folder = opendir(spool->path);
    if (!folder)
        return entries;
    for (const struct dirent *found; (found = readdir(folder));)
        ARRAY_ADD(&entries, parse_entry(found->d_name));
    closedir(folder);
    return entries;
}

struct participant *spool_participant(struct spool *spool, const char *host, pid_t pid)
{
    for (size_t i = 0; i < spool->participants.count; i++)
        if (spool->participants.items[i].pid == pid && same_text(spool->participants.items[i].host, host))
            return &spool->participants.items[i];
    return NULL;
}

static void forget(struct participant *process)
{
    text_free(&process->command);
    text_free(&process->environment);
    text_free(&process->maps);
}

// In a container with pids of its own, the number in a name is some other process's here.
static bool is_in_job(const struct spool *spool, pid_t pid)
{
    struct text pattern = {0};
    text_add_unglobbed(&pattern, spool->path, strlen(spool->path));
    text_add(&pattern, "/*");
    char *open_file = process_find_open(pid, text_string(&pattern));
    bool found = open_file != NULL;
    free(open_file);
    text_free(&pattern);
    while (!found && pid > 1)
        found = (pid = process_parent(pid)) == getpid();
    return found;
}

static struct participant *meet(struct spool *spool, const struct entry *entry)
{
    struct participant *process = spool_participant(spool, entry->host, entry->pid);
    if (!process && (process = ARRAY_PUSH(&spool->participants))) {
        snprintf(process->host, sizeof process->host, "%.*s", HOST_NAME_MAX, entry->host);
        process->pid = entry->pid;
    }
    if (!process || !entry->is_local)
        return process;
    bool wants_maps = entry->kind == ENTRY_CORE && !process->maps_are_late;
    if ((!process->command.length || wants_maps) && is_in_job(spool, entry->pid)) {
        if (!process->command.length) {
            process_read(entry->pid, "cmdline", &process->command);
            process_read(entry->pid, "environ", &process->environment);
        }
        if (wants_maps)
            process_read(entry->pid, "maps", &process->maps);
        process->maps_are_late |= wants_maps;
    }
    return process;
}

static bool is_taken(const struct spool *spool, const char *name)
{
    for (size_t i = 0; i < spool->taken.count; i++)
        if (same_text(spool->taken.items[i], name))
            return true;
    return false;
}

static bool is_finished(struct spool *spool, const struct entry *entry, const char *path, bool is_over)
{
    struct stat status;
    if (!entry->is_local || stat(path, &status) != 0)
        return is_over;
    if (!is_open_anywhere(path) && (is_over || !process_is_alive(entry->pid) || dump_is_whole(path)))
        return true;
    spool->in_progress++;
    spool->bytes_written += (uint64_t)status.st_size;
    return false;
}

// A job may start thousands of processes, one after another, and each journal takes 12 MB.
static void sweep(struct spool *spool)
{
    entry_list entries = list_entries(spool);
    pid_list ended = {0};
    for (const struct entry *entry = entries.items; entry < entries.items + entries.count; entry++)
        if (entry->is_local && !process_is_alive(entry->pid) && entry->kind == ENTRY_JOURNAL &&
            !is_locked(spool->descriptor, entry->name))
            ARRAY_ADD(&ended, entry->pid);
    // Listed again, since a process may have dumped just before it ended.
    free(entries.items);
    entries = list_entries(spool);
    for (size_t i = 0; i < entries.count; i++)
        for (size_t j = 0; entries.items[i].kind == ENTRY_CORE && j < ended.count; j++)
            if (ended.items[j] == entries.items[i].pid)
                ended.items[j] = -1;
    for (const struct entry *entry = entries.items; entry < entries.items + entries.count; entry++)
        if (entry->kind >= ENTRY_PIPE && entry->is_local && pid_is_listed(&ended, entry->pid)) {
            unlinkat(spool->descriptor, entry->name, 0);
            struct participant *process = spool_participant(spool, entry->host, entry->pid);
            if (process && !process->cores) {
                forget(process);
                *process = spool->participants.items[--spool->participants.count];
            }
        }
    free(entries.items);
    free(ended.items);
}

bool spool_take(struct spool *spool, bool is_over, struct arrival *arrival)
{
    if (seconds_now() - spool->last_sweep > SWEEP_SECONDS) {
        sweep(spool);
        spool->last_sweep = seconds_now();
    }
    entry_list entries = list_entries(spool);
    const struct entry *chosen = NULL;
    spool->in_progress = spool->bytes_written = 0;
    for (const struct entry *entry = entries.items; entry < entries.items + entries.count; entry++) {
        struct stat status;
        if (starts_with(entry->name, DRAFT_PREFIX) &&
            fstatat(spool->descriptor, entry->name, &status, 0) == 0)
            spool->bytes_written += (uint64_t)status.st_size;
        if ((entry->kind != ENTRY_CORE && entry->kind != ENTRY_PIPE) || !meet(spool, entry))
            continue;
        if (entry->kind != ENTRY_CORE || !arrival || chosen || is_taken(spool, entry->name))
            continue;
        snprintf(arrival->path, sizeof arrival->path, "%s/%s", spool->path, entry->name);
        if (is_finished(spool, entry, arrival->path, is_over))
            chosen = entry;
    }
    if (chosen) {
        struct participant *process = spool_participant(spool, chosen->host, chosen->pid);
        if (process)
            process->cores++;
        arrival->process = process;
        memcpy(arrival->name, chosen->name, sizeof arrival->name);
        snprintf(arrival->journal, sizeof arrival->journal, "%s/" JOURNAL_PREFIX "%s-%d", spool->path,
                 chosen->host, chosen->pid);
        char **taken = ARRAY_PUSH(&spool->taken);
        if (taken)
            *taken = strdup(chosen->name);
        fchmodat(spool->descriptor, chosen->name, 0600, 0);
    }
    free(entries.items);
    return chosen != NULL;
}

// NFS has no RENAME_NOREPLACE, and some FUSE file systems have no links.
static int move_unless_there(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return 0;
    return errno == EEXIST || link(from, to) != 0 ? -1 : unlink(from);
}

failure *spool_deliver(struct spool *spool, struct arrival *arrival)
{
    char path[PATH_MAX];
    int stem = (int)(strlen(arrival->name) - strlen(".core"));
    const char *suffix = access(arrival->path, F_OK) == 0 ? "" : PACKED_SUFFIX;
    snprintf(arrival->path, sizeof arrival->path, "%s/%s%s", spool->path, arrival->name, suffix);
    snprintf(path, sizeof path, "%s/%s%s", spool->folder, arrival->name, suffix);
    for (int copy = 2; move_unless_there(arrival->path, path) != 0; copy++) {
        if (errno != EEXIST || copy == MOST_NAMESAKES)
            return fail_errno("cannot move %s to %s", arrival->path, spool->folder);
        snprintf(path, sizeof path, "%s/%.*s.%d.core%s", spool->folder, stem, arrival->name, copy, suffix);
    }
    memcpy(arrival->path, path, sizeof path);
    // With skip_abort, a process can dump under the same name again.
    for (size_t i = 0; i < spool->taken.count; i++)
        if (same_text(spool->taken.items[i], arrival->name)) {
            free(spool->taken.items[i]);
            spool->taken.items[i] = spool->taken.items[--spool->taken.count];
        }
    return NULL;
}

void spool_request_dumps(struct spool *spool, pid_list *asked)
{
    entry_list entries = list_entries(spool);
    char path[PATH_MAX];
    for (const struct entry *entry = entries.items; entry < entries.items + entries.count; entry++) {
        snprintf(path, sizeof path, "%s/%s", spool->path, entry->name);
        struct participant *process =
            entry->kind == ENTRY_PIPE && entry->is_local ? meet(spool, entry) : NULL;
        if (process && dump_request(path, DUMP_AS_DRIVER)) {
            process->cores = 0;
            ARRAY_ADD(asked, entry->pid);
        }
    }
    free(entries.items);
}

void spool_close(struct spool *spool, bool keep)
{
    if (!spool->path)
        return;
    entry_list entries = keep ? (entry_list){0} : list_entries(spool);
    for (size_t i = 0; i < entries.count; i++)
        if (!starts_with(entries.items[i].name, CORE_PREFIX))
            unlinkat(spool->descriptor, entries.items[i].name, 0);
    if (!keep)
        rmdir(spool->path);
    for (size_t i = 0; i < spool->participants.count; i++)
        forget(&spool->participants.items[i]);
    for (size_t i = 0; i < spool->taken.count; i++)
        free(spool->taken.items[i]);
    close(spool->descriptor);
    free(entries.items);
    free(spool->participants.items);
    free(spool->taken.items);
    free(spool->path);
}
