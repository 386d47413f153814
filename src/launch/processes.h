// Other processes of this machine, as /proc shows them. What cannot be read comes back empty.
#ifndef LAUNCH_PROCESSES_H
#define LAUNCH_PROCESSES_H

#include "base/array.h"
#include "base/clock.h"
#include "base/text.h"

#include <limits.h>
#include <sys/types.h>

typedef ARRAY(pid_t) pid_list;

// Replaces the text with /proc/PID/NAME.
void process_read(pid_t pid, const char *name, struct text *text);
// 0 when none is left. A main thread that ends first stays as a zombie, which shows no files or memory.
pid_t process_live_thread(pid_t pid);
// A zombie is not.
bool process_is_alive(pid_t pid);
// By a signal or a debugger.
bool process_is_stopped(pid_t pid);
// 0 when it is gone.
pid_t process_parent(pid_t pid);
bool process_descends_from(pid_t pid, pid_t ancestor);
// In seconds since the epoch.
time_t process_start_time(pid_t pid);
// The last number on that line of /proc/PID/status, or 0.
long process_status(pid_t pid, const char *field);
// The caller frees the items.
pid_list all_processes(void);
// Adds every descendant of those in the list, each after its parent.
void add_descendants(pid_list *pids);
bool pid_is_listed(const pid_list *pids, pid_t pid);
void add_pid_once(pid_list *pids, pid_t pid);
void signal_all(const pid_list *pids, int number);

struct open_file {
    char path[PATH_MAX];
    char link[64]; // in /proc, which leads to the file even once it is removed
};
// The first open file whose path matches a shell pattern. `found` may be NULL.
bool process_find_open(pid_t pid, const char *pattern, struct open_file *found);
// These two take a real path.
bool process_has_open(pid_t pid, const char *path);
bool is_open_anywhere(const char *path);
const char *own_host_name(void);

// As fork. The child has all signals blocked, and is sent that one when we end.
pid_t fork_watcher(int on_our_end);
void end_watcher(pid_t *watcher);

// Adds a shell pattern that matches only `string`.
void text_add_unglobbed(struct text *text, const char *string, size_t length);

#endif
