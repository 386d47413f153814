#include "launch/trigger.h"

#include "base/output_file.h"
#include "handshake.h"
#include "host/process.h"
#include "launch/hold.h"
#include "launch/settings.h"
#include "launch/spool.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOOK_MICROSECONDS = 50000 };

// The driver's template as a shell pattern. The time is open, and so are a pid of 0 and a null host.
static void add_template(struct text *pattern, const char *template, pid_t pid, const char *host)
{
    for (const char *at = template; *at; at++) {
        if (at[0] != '%' || !at[1] || !strchr("pht", at[1]))
            text_add_unglobbed(pattern, at, 1);
        else if (*++at == 'p' && pid)
            text_printf(pattern, "%d", pid);
        else if (*at == 'h' && host)
            text_add_unglobbed(pattern, host, strlen(host));
        else
            text_add(pattern, "*");
    }
}

// Programs that set their title overwrite their environment, so the open pipe is the surer sign.
static bool find_pipe(pid_t pid, const char *template, struct open_file *pipe)
{
    struct text pattern = {0}, name = {0};
    struct stat status;
    text_add(&pattern, "/*");
    add_template(&pattern, template ? basename(template) : "corepipe%h", 0, NULL);
    process_read(pid, "comm", &name);
    bool found = !same_text(text_string(&name), COLLECTOR_NAME "\n") &&
                 process_find_open(pid, text_string(&pattern), pipe) && stat(pipe->link, &status) == 0 &&
                 S_ISFIFO(status.st_mode);
    text_free(&pattern);
    text_free(&name);
    return found;
}

static void copy_parent(char parent[PATH_MAX], const char *path)
{
    const char *slash = strrchr(path, '/');
    snprintf(parent, PATH_MAX, "%.*s", slash ? (int)(slash - path) : 0, path);
}

// The pipe lies in the inbox, and that in the spool.
static void find_tender(struct target *target)
{
    char inbox[PATH_MAX];
    copy_parent(inbox, target->pipe.path);
    copy_parent(target->spool, inbox);
    const char *name = basename(target->spool);
    pid_t pid = starts_with(name, SPOOL_PREFIX) ? (pid_t)strtol(name + strlen(SPOOL_PREFIX), NULL, 10) : 0;
    target->tender = process_has_open(pid, target->spool) ? pid : 0;
    if (!pid)
        target->spool[0] = 0;
}

static void locate_cores(struct target *target, const char *template)
{
    const char *pipe_name = basename(target->pipe.path);
    copy_parent(target->folder, target->pipe.path);
    find_tender(target);
    if (starts_with(pipe_name, PIPE_PREFIX) &&
        (!template ||
         (starts_with(template, target->folder) && starts_with(basename(template), CORE_PREFIX)))) {
        snprintf(target->name, sizeof target->name, "/" CORE_PREFIX "%.255s-%%t",
                 pipe_name + strlen(PIPE_PREFIX));
        return;
    }
    char link[64];
    snprintf(link, sizeof link, "/proc/%d/cwd", process_live_thread(target->pid));
    bool is_absolute = template && template[0] == '/';
    if (is_absolute || !realpath(link, target->folder))
        target->folder[0] = 0;
    target->spool[0] = 0;
    // Releases differ in their default name, but each has the host and then the pid.
    if (!template || template[strspn(template, " ")] != '|')
        snprintf(target->name, sizeof target->name, "%s%s", is_absolute ? "" : "/",
                 template ? template : "core%t%h%t%p%t");
}

static bool is_known(const target_list *targets, const struct open_file *pipe)
{
    for (size_t i = 0; i < targets->count; i++)
        if (same_text(targets->items[i].pipe.path, pipe->path))
            return true;
    return false;
}

// Those that the user named and all below them, and above them those that hand the driver's settings down.
static void find_launchers(struct target *target, const pid_list *tree)
{
    struct text environment = {0};
    for (pid_t pid = target->pid; (pid = process_parent(pid)) > 1;) {
        process_read(pid, "environ", &environment);
        if (!pid_is_listed(tree, pid) && (process_descends_from(getpid(), pid) ||
                                          !environment_value(text_span(&environment), TRIGGER_VARIABLE)))
            break;
        if (pid != target->tender)
            ARRAY_ADD(&target->launchers, pid);
    }
    text_free(&environment);
}

failure *trigger_find(pid_list *pids, target_list *targets)
{
    for (size_t i = 0; i < pids->count; i++)
        if (kill(pids->items[i], 0) != 0)
            return fail(CUDBGCORE_NOT_FOUND, "process %d %s", pids->items[i],
                        errno == EPERM ? "belongs to another user" : "does not exist");
    add_descendants(pids);
    struct text text = {0};
    for (size_t i = 0; i < pids->count; i++) {
        process_read(pids->items[i], "environ", &text);
        struct span environment = text_span(&text);
        struct open_file pipe;
        struct target *target;
        // A forked child holds its parent's pipe too.
        if (!find_pipe(pids->items[i], environment_value(environment, "CUDA_COREDUMP_PIPE"), &pipe) ||
            is_known(targets, &pipe) || !(target = ARRAY_PUSH(targets)))
            continue;
        target->pid = pids->items[i];
        target->pipe = pipe;
        target->can_go_on = skips_abort(environment) || (environment_value(environment, COLLECTOR_VARIABLE) &&
                                                         !environment_value(environment, TRIGGER_VARIABLE));
        locate_cores(target, environment_value(environment, "CUDA_COREDUMP_FILE"));
        find_launchers(target, pids);
        if (target->spool[0] && access(target->folder, R_OK) != 0 && errno == EACCES) {
            text_free(&text);
            return fail(CUDBGCORE_INVALID,
                        "the cores of process %d go to the user who started run; trigger it as that user",
                        target->pid);
        }
    }
    text_free(&text);
    if (targets->count)
        return NULL;
    return fail(CUDBGCORE_NOT_FOUND,
                "no process there is waiting for a trigger: it has not started CUDA, or was started without "
                "cudbg-core run (or CUDA_ENABLE_USER_TRIGGERED_COREDUMP=1)");
}

static struct text pattern_in(const char *folder, const struct target *target, const char *host)
{
    struct text pattern = {0};
    text_add_unglobbed(&pattern, folder, strlen(folder));
    add_template(&pattern, target->name, target->pid, host);
    return pattern;
}

// Adds the target's cores in that folder to a glob that was zeroed.
static void add_cores(glob_t *found, const char *folder, const struct target *target, const char *host)
{
    if (!target->name[0])
        return;
    struct text pattern = pattern_in(folder, target, host);
    glob(text_string(&pattern), GLOB_APPEND, NULL, found);
    text_add(&pattern, GZIP_SUFFIX);
    glob(text_string(&pattern), GLOB_APPEND, NULL, found);
    text_free(&pattern);
}

static failure *set_aside(struct target *target, const char *path, struct damage *notices)
{
    char other[PATH_MAX];
    bool is_ours = realpath(path, other) && same_text(other, target->earlier);
    int folder = (int)(basename(path) - path), copy = 0;
    do {
        snprintf(other, sizeof other, "%.*searlier%d-%s", folder, path, ++copy, path + folder);
        if (!rename_without_replacing(path, other))
            continue;
        if (is_ours) {
            free(target->earlier);
            target->earlier = realpath(other, NULL);
        } else {
            damage_note(notices, "the driver would overwrite an earlier core, which is now %s", other);
        }
        return NULL;
    } while (errno == EEXIST);
    return fail_errno("nothing was dumped: the driver would overwrite %s, and that cannot be renamed", path);
}

// The driver settles the name at cuInit, %t included.
static failure *make_room(struct target *target, struct damage *notices)
{
    failure *error = NULL;
    glob_t found = {0};
    add_cores(&found, target->folder, target, own_host_name());
    time_t oldest = strstr(target->name, "%t") ? process_start_time(target->pid) : 0;
    struct stat status;
    for (size_t i = 0; !error && i < found.gl_pathc; i++)
        if (lstat(found.gl_pathv[i], &status) == 0 && S_ISREG(status.st_mode) && status.st_size &&
            status.st_mtime >= oldest && !is_open_anywhere(found.gl_pathv[i]))
            error = set_aside(target, found.gl_pathv[i], notices);
    globfree(&found);
    return error;
}

static bool is_tended(const struct target *target)
{
    return target->spool[0] && process_is_alive(target->tender);
}

static bool share_a_file(const struct target *a, const struct target *b)
{
    return a->name[0] && !strstr(a->name, "%p") && same_text(a->name, b->name) &&
           same_text(a->folder, b->folder);
}

failure *trigger_make_room(target_list *targets, struct damage *notices)
{
    const struct target *end = targets->items + targets->count;
    for (const struct target *target = targets->items; target < end; target++)
        for (const struct target *other = target + 1; other < end; other++)
            if (share_a_file(target, other))
                return fail(CUDBGCORE_INVALID,
                            "nothing was dumped: processes %d and %d may write the same file, since "
                            "CUDA_COREDUMP_FILE has no %%p. Trigger them one at a time",
                            target->pid, other->pid);
    failure *error = NULL;
    for (struct target *target = targets->items; !error && target < end; target++)
        error = is_tended(target) ? NULL : make_room(target, notices);
    return error;
}

// A file that is written anew has another stamp.
static char *stamp_of(const char *path, const struct stat *status)
{
    char *stamp;
    return asprintf(&stamp, "%s %lld.%ld", path, (long long)status->st_mtim.tv_sec, status->st_mtim.tv_nsec) <
                   0
               ? NULL
               : stamp;
}

// Gives the size of the target's new core, whose name goes in `core`. Before asking, notes those that are
// there.
static uint64_t look(struct target *target, bool is_before)
{
    char delivered[PATH_MAX];
    copy_parent(delivered, target->spool);
    glob_t found = {0};
    if (!is_tended(target))
        add_cores(&found, target->folder, target, NULL);
    if (target->spool[0])
        add_cores(&found, delivered, target, NULL);
    uint64_t size = 0;
    struct stat status;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (stat(found.gl_pathv[i], &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        char *stamp = stamp_of(found.gl_pathv[i], &status);
        bool is_new = !is_before;
        for (size_t j = 0; j < target->older.count; j++)
            is_new &= !same_text(target->older.items[j], stamp);
        if (is_before)
            ARRAY_ADD(&target->older, stamp);
        else
            free(stamp);
        if (is_new) {
            free(target->core);
            target->core = realpath(found.gl_pathv[i], NULL);
            size = (uint64_t)status.st_size;
        }
    }
    globfree(&found);
    return size;
}

// Of what `run` has not delivered yet.
static uint64_t spooled_progress(const struct target *target)
{
    const char *const folders[] = {target->folder, target->spool};
    uint64_t progress = 0;
    for (size_t i = 0; is_tended(target) && i < COUNT_OF(folders); i++) {
        struct text pattern = pattern_in(folders[i], target, NULL);
        progress += dump_progress(text_string(&pattern));
        text_free(&pattern);
    }
    return progress;
}

// Gives a measure of progress. The order of the looks is that in which things happen to a core.
static uint64_t check(struct target *target)
{
    bool is_alive = process_is_alive(target->pid);
    uint64_t spooled = spooled_progress(target), size = look(target, false);
    if (target->core && !spooled && !is_open_anywhere(target->core)) {
        bool is_whole = dump_is_whole(target->core);
        target->is_settled = is_whole || !is_alive;
        target->problem = target->is_settled && !is_whole ? "its core is cut" : NULL;
    } else if (!target->core && !is_alive && !spooled) {
        target->is_settled = true;
        target->problem = target->name[0] ? "it ended without writing a core" : NULL;
    }
    return spooled + size;
}

// A launcher that is a target itself answers once those below it have.
static void hold_launchers(struct hold *hold, const target_list *targets)
{
    pid_list launchers = {0};
    for (const struct target *target = targets->items; target < targets->items + targets->count; target++)
        for (size_t i = 0; !target->is_settled && i < target->launchers.count; i++)
            add_pid_once(&launchers, target->launchers.items[i]);
    hold_only(hold, &launchers);
    free(launchers.items);
}

void trigger_dumps(target_list *targets, enum dump_kind kind, double patience)
{
    struct target *end = targets->items + targets->count;
    struct hold hold = {0};
    bool must_hold = kind == DUMP_AS_DRIVER && targets->count > 1;
    if (must_hold)
        hold_launchers(&hold, targets);
    for (struct target *target = targets->items; target < end; target++)
        look(target, true);
    for (struct target *target = targets->items; target < end; target++)
        if ((target->is_settled = !dump_request(target->pipe.link, kind)))
            target->problem = "its driver is not reading the trigger pipe";
    uint64_t before = 0;
    bool all_settled = false;
    for (double last_progress = seconds_now(); !all_settled && seconds_now() - last_progress < patience;) {
        usleep(LOOK_MICROSECONDS);
        uint64_t progress = 0;
        all_settled = true;
        for (struct target *target = targets->items; target < end; target++) {
            progress += target->is_settled ? 1 : check(target);
            all_settled &= target->is_settled;
        }
        if (must_hold)
            hold_launchers(&hold, targets);
        if (progress != before)
            last_progress = seconds_now();
        before = progress;
    }
    hold_release(&hold);
    for (struct target *target = targets->items; target < end; target++)
        if (!target->is_settled)
            target->problem = target->core ? "its dump has stalled" : "no core appeared in time";
}

void trigger_turn_over(target_list *targets)
{
    for (struct target *target = targets->items; target < targets->items + targets->count; target++) {
        target->earlier = target->core;
        target->core = NULL;
        target->problem = NULL;
    }
}

void trigger_free(target_list *targets)
{
    for (struct target *target = targets->items; target < targets->items + targets->count; target++) {
        for (size_t i = 0; i < target->older.count; i++)
            free(target->older.items[i]);
        free(target->older.items);
        free(target->launchers.items);
        free(target->core);
        free(target->earlier);
    }
    free(targets->items);
}
