#include "launch/processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

struct proc_path {
    char text[64];
};

static struct proc_path proc_path(pid_t pid, const char *name)
{
    struct proc_path path;
    snprintf(path.text, sizeof path.text, "/proc/%d/%s", pid, name);
    return path;
}

static void read_entry(pid_t pid, const char *name, struct text *text)
{
    char buffer[4096];
    text_truncate(text, 0);
    int descriptor = open(proc_path(pid, name).text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    for (ssize_t size; (size = read(descriptor, buffer, sizeof buffer)) > 0;)
        text_append(text, buffer, (size_t)size);
    close(descriptor);
}

// "PID (NAME) STATE PARENT ...", where the name may hold anything.
static char read_state(pid_t pid, pid_t *parent)
{
    struct text text = {0};
    read_entry(pid, "stat", &text);
    const char *rest = strrchr(text_string(&text), ')');
    char state = 'X';
    *parent = 0;
    if (rest && strlen(rest) > strlen(") S ")) {
        state = rest[2];
        *parent = (pid_t)strtol(rest + 4, NULL, 10);
    }
    text_free(&text);
    return state;
}

pid_t process_parent(pid_t pid)
{
    pid_t parent;
    read_state(pid, &parent);
    return parent;
}

// 0 at the end.
static pid_t next_process(DIR *proc)
{
    for (const struct dirent *entry; proc && (entry = readdir(proc));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0)
            return pid;
    }
    return 0;
}

static bool is_running(pid_t thread)
{
    return !strchr("XZ", read_state(thread, &(pid_t){0}));
}

pid_t process_live_thread(pid_t pid)
{
    if (is_running(pid))
        return pid;
    DIR *threads = opendir(proc_path(pid, "task").text);
    if (!threads)
        return 0;
    pid_t thread;
    while ((thread = next_process(threads)) && !is_running(thread))
        ;
    closedir(threads);
    return thread;
}

bool process_is_alive(pid_t pid)
{
    return process_live_thread(pid) != 0;
}

void process_read(pid_t pid, const char *name, struct text *text)
{
    read_entry(process_live_thread(pid), name, text);
}

bool pid_is_listed(const pid_list *pids, pid_t pid)
{
    for (size_t i = 0; i < pids->count; i++)
        if (pids->items[i] == pid)
            return true;
    return false;
}

void add_descendants(pid_list *pids)
{
    struct kin {
        pid_t pid, parent;
    };
    ARRAY(struct kin) all = {0};
    DIR *proc = opendir("/proc");
    for (pid_t pid; (pid = next_process(proc));)
        ARRAY_ADD(&all, ((struct kin){pid, process_parent(pid)}));
    if (proc)
        closedir(proc);
    for (size_t i = 0; i < pids->count; i++)
        for (size_t j = 0; j < all.count; j++)
            if (all.items[j].parent == pids->items[i] && !pid_is_listed(pids, all.items[j].pid))
                ARRAY_ADD(pids, all.items[j].pid);
    free(all.items);
}

char *process_find_open(pid_t pid, const char *pattern)
{
    char target[PATH_MAX], *found = NULL;
    DIR *descriptors = opendir(proc_path(process_live_thread(pid), "fd").text);
    if (!descriptors)
        return NULL;
    for (const struct dirent *entry; !found && (entry = readdir(descriptors));) {
        ssize_t size = readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1);
        target[MAX(size, 0)] = 0;
        if (fnmatch(pattern, target, 0) == 0)
            found = strdup(target);
    }
    closedir(descriptors);
    return found;
}

void text_add_unglobbed(struct text *text, const char *string, size_t length)
{
    for (size_t i = 0; i < length; i++)
        text_printf(text, "%s%c", strchr("*?[\\", string[i]) ? "\\" : "", string[i]);
}

// Not only descendants: srun's tasks are children of a daemon.
bool is_open_anywhere(const char *path)
{
    struct text pattern = {0};
    text_add_unglobbed(&pattern, path, strlen(path));
    char *found = NULL;
    DIR *proc = opendir("/proc");
    for (pid_t pid; !found && (pid = next_process(proc));)
        found = process_find_open(pid, text_string(&pattern));
    if (proc)
        closedir(proc);
    text_free(&pattern);
    bool is_open = found != NULL;
    free(found);
    return is_open;
}

const char *own_host_name(void)
{
    static char name[HOST_NAME_MAX + 1];
    if (!name[0])
        gethostname(name, sizeof name - 1);
    return name;
}
