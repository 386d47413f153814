#include "launch/processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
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

enum { STAT_STATE = 3, STAT_PARENT = 4, STAT_START = 22 };

struct stat_field {
    char text[24];
};

// "PID (NAME) STATE PARENT ...", where the name may hold anything. Empty when the process is gone.
static struct stat_field read_stat(pid_t pid, int number)
{
    struct text text = {0};
    struct stat_field field = {""};
    read_entry(pid, "stat", &text);
    const char *at = strrchr(text_string(&text), ')');
    for (int passed = STAT_STATE; at && passed <= number; passed++)
        at = strchr(at + 1, ' ');
    if (at)
        snprintf(field.text, sizeof field.text, "%.*s", (int)strcspn(at + 1, " "), at + 1);
    text_free(&text);
    return field;
}

pid_t process_parent(pid_t pid)
{
    return (pid_t)strtol(read_stat(pid, STAT_PARENT).text, NULL, 10);
}

bool process_descends_from(pid_t pid, pid_t ancestor)
{
    while (pid && (pid = process_parent(pid)) != ancestor)
        ;
    return pid != 0;
}

time_t process_start_time(pid_t pid)
{
    struct timespec uptime;
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    return time(NULL) - uptime.tv_sec - 1 +
           strtol(read_stat(pid, STAT_START).text, NULL, 10) / sysconf(_SC_CLK_TCK);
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
    return !strchr("XZ", read_stat(thread, STAT_STATE).text[0]);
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

bool process_is_stopped(pid_t pid)
{
    return strpbrk(read_stat(process_live_thread(pid), STAT_STATE).text, "Tt") != NULL;
}

long process_status(pid_t pid, const char *field)
{
    struct text text = {0};
    char start[32];
    snprintf(start, sizeof start, "\n%s:\t", field);
    read_entry(pid, "status", &text);
    const char *line = strstr(text_string(&text), start);
    long value = line ? strtol(memrchr(line, '\t', 1 + strcspn(line + 1, "\n")), NULL, 10) : 0;
    text_free(&text);
    return value;
}

pid_list all_processes(void)
{
    pid_list all = {0};
    DIR *proc = opendir("/proc");
    for (pid_t pid; (pid = next_process(proc));)
        ARRAY_ADD(&all, pid);
    if (proc)
        closedir(proc);
    return all;
}

bool pid_is_listed(const pid_list *pids, pid_t pid)
{
    for (size_t i = 0; i < pids->count; i++)
        if (pids->items[i] == pid)
            return true;
    return false;
}

void add_pid_once(pid_list *pids, pid_t pid)
{
    if (!pid_is_listed(pids, pid))
        ARRAY_ADD(pids, pid);
}

void signal_all(const pid_list *pids, int number)
{
    for (size_t i = 0; i < pids->count; i++)
        kill(pids->items[i], number);
}

void add_descendants(pid_list *pids)
{
    pid_list all = all_processes(), parents = {0};
    for (size_t i = 0; i < all.count; i++)
        ARRAY_ADD(&parents, process_parent(all.items[i]));
    for (size_t i = 0; i < pids->count; i++)
        for (size_t j = 0; j < parents.count; j++)
            if (parents.items[j] == pids->items[i])
                add_pid_once(pids, all.items[j]);
    free(all.items);
    free(parents.items);
}

bool process_find_open(pid_t pid, const char *pattern, struct open_file *found)
{
    struct open_file file;
    struct proc_path folder = proc_path(process_live_thread(pid), "fd");
    DIR *descriptors = opendir(folder.text);
    if (!descriptors)
        return false;
    bool matches = false;
    for (const struct dirent *entry; !matches && (entry = readdir(descriptors));) {
        ssize_t size = readlinkat(dirfd(descriptors), entry->d_name, file.path, sizeof file.path - 1);
        file.path[MAX(size, 0)] = 0;
        char *mark = strrchr(file.path, ' ');
        if (same_text(mark, " (deleted)"))
            *mark = 0;
        snprintf(file.link, sizeof file.link, "%.40s/%.16s", folder.text, entry->d_name);
        matches = fnmatch(pattern, file.path, 0) == 0;
    }
    closedir(descriptors);
    if (matches && found)
        *found = file;
    return matches;
}

void text_add_unglobbed(struct text *text, const char *string, size_t length)
{
    for (size_t i = 0; i < length; i++)
        text_printf(text, "%s%c", strchr("*?[\\", string[i]) ? "\\" : "", string[i]);
}

bool process_has_open(pid_t pid, const char *path)
{
    struct text pattern = {0};
    text_add_unglobbed(&pattern, path, strlen(path));
    bool is_open = process_find_open(pid, text_string(&pattern), NULL);
    text_free(&pattern);
    return is_open;
}

// Not only descendants: srun's tasks are children of a daemon.
bool is_open_anywhere(const char *path)
{
    pid_list all = all_processes();
    bool is_open = false;
    for (size_t i = 0; !is_open && i < all.count; i++)
        is_open = process_has_open(all.items[i], path);
    free(all.items);
    return is_open;
}

pid_t fork_watcher(int on_our_end)
{
    sigset_t all, before;
    pid_t parent = getpid();
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    pid_t child = fork();
    if (child != 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        return child;
    }
    prctl(PR_SET_PDEATHSIG, on_our_end);
    if (getppid() != parent)
        raise(on_our_end);
    return 0;
}

void end_watcher(pid_t *watcher)
{
    // Unless it has been reaped already, and the number is another's.
    if (*watcher > 0 && waitpid(*watcher, NULL, WNOHANG) == 0 && kill(*watcher, SIGKILL) == 0)
        waitpid(*watcher, NULL, 0);
    *watcher = 0;
}

const char *own_host_name(void)
{
    static char name[HOST_NAME_MAX + 1];
    if (!name[0])
        gethostname(name, sizeof name - 1);
    return name;
}
