// Other processes of this machine, as /proc shows them. What cannot be read comes back empty.
#ifndef LAUNCH_PROCESSES_H
#define LAUNCH_PROCESSES_H

#include "base/array.h"
#include "base/clock.h"
#include "base/text.h"

#include <sys/types.h>

typedef ARRAY(pid_t) pid_list;

// Replaces the text with /proc/PID/NAME.
void process_read(pid_t pid, const char *name, struct text *text);
// 0 when none is left. A main thread that ends first stays as a zombie, which shows no files or memory.
pid_t process_live_thread(pid_t pid);
// A zombie is not.
bool process_is_alive(pid_t pid);
// 0 when it is gone.
pid_t process_parent(pid_t pid);
// Adds every descendant of those in the list, each after its parent.
void add_descendants(pid_list *pids);
bool pid_is_listed(const pid_list *pids, pid_t pid);
// The path of the first open file that matches a shell pattern, to be freed; or NULL.
char *process_find_open(pid_t pid, const char *pattern);
// `path` is a real path.
bool is_open_anywhere(const char *path);
const char *own_host_name(void);

// Adds a shell pattern that matches only `string`.
void text_add_unglobbed(struct text *text, const char *string, size_t length);

#endif
