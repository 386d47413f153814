#include "launch/trigger.h"

#include "handshake.h"
#include "host/process.h"
#include "launch/settings.h"
#include "launch/spool.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOOK_MICROSECONDS = 50000 };

// The driver's template as a shell pattern. The time is open, and so is the pid for a pipe, which the process
// holds open anyway.
static void add_template(struct text *pattern, const char *template, pid_t pid)
{
    for (const char *at = template; *at; at++) {
        if (at[0] != '%' || !at[1] || !strchr("pht", at[1]))
            text_add_unglobbed(pattern, at, 1);
        else if (*++at == 'p' && pid)
            text_printf(pattern, "%d", pid);
        else
            text_add(pattern, "*");
    }
}

// Programs that set their title overwrite their environment, so the open pipe is the surer sign.
static char *find_pipe(pid_t pid, const char *template)
{
    struct text pattern = {0};
    text_add(&pattern, "/*");
    add_template(&pattern, template ? basename(template) : "corepipe%h", 0);
    char *pipe = process_find_open(pid, text_string(&pattern));
    text_free(&pattern);
    struct stat status;
    if (pipe && stat(pipe, &status) == 0 && S_ISFIFO(status.st_mode))
        return pipe;
    free(pipe);
    return NULL;
}

static void locate_cores(struct target *target, const char *template)
{
    const char *name = strrchr(target->pipe, '/');
    const char *folder = memrchr(target->pipe, '/', (size_t)(name - target->pipe));
    if (starts_with(name + 1, PIPE_PREFIX)) {
        bool is_spooled = folder && starts_with(folder + 1, SPOOL_PREFIX);
        target->spool = is_spooled ? strndup(target->pipe, (size_t)(name - target->pipe)) : NULL;
        bool moves = target->spool && spool_is_tended(target->spool);
        text_add_unglobbed(&target->pattern, target->pipe, (size_t)((moves ? folder : name) - target->pipe));
        text_add(&target->pattern, "/" CORE_PREFIX);
        text_add_unglobbed(&target->pattern, name + 1 + strlen(PIPE_PREFIX),
                           strlen(name + 1 + strlen(PIPE_PREFIX)));
        text_add(&target->pattern, "-*");
    } else if (!template || template[strspn(template, " ")] != '|') {
        char link[64], directory[PATH_MAX];
        snprintf(link, sizeof link, "/proc/%d/cwd", process_live_thread(target->pid));
        if ((!template || template[0] != '/') && realpath(link, directory)) {
            text_add_unglobbed(&target->pattern, directory, strlen(directory));
            text_add(&target->pattern, "/");
        }
        // Releases differ in their default name.
        add_template(&target->pattern, template ? template : "core%h%p%t", target->pid);
    }
}

static bool is_known(const target_list *targets, const char *pipe)
{
    for (size_t i = 0; i < targets->count; i++)
        if (same_text(targets->items[i].pipe, pipe))
            return true;
    return false;
}

failure *trigger_find(pid_list *pids, target_list *targets)
{
    for (size_t i = 0; i < pids->count; i++)
        if (kill(pids->items[i], 0) != 0)
            return fail(CUDBGCORE_NOT_FOUND, "process %d %s", pids->items[i],
                        errno == EPERM ? "belongs to another user" : "does not exist");
    add_descendants(pids);
    struct text environment = {0};
    for (size_t i = 0; i < pids->count; i++) {
        process_read(pids->items[i], "environ", &environment);
        char *pipe =
            find_pipe(pids->items[i], environment_value(text_span(&environment), "CUDA_COREDUMP_PIPE"));
        // A forked child holds its parent's pipe too.
        struct target *target = pipe && !is_known(targets, pipe) ? ARRAY_PUSH(targets) : NULL;
        if (target) {
            *target = (struct target){pids->items[i], pipe};
            target->can_go_on = skips_abort(text_span(&environment)) ||
                                environment_value(text_span(&environment), COLLECTOR_VARIABLE);
            locate_cores(target, environment_value(text_span(&environment), "CUDA_COREDUMP_FILE"));
        } else {
            free(pipe);
        }
    }
    text_free(&environment);
    if (targets->count)
        return NULL;
    return fail(CUDBGCORE_NOT_FOUND,
                "no process there is waiting for a trigger: it has not started CUDA, or was started without "
                "cudbg-core run (or CUDA_ENABLE_USER_TRIGGERED_COREDUMP=1)");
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
    glob_t found = {0};
    uint64_t size = 0;
    struct stat status;
    glob(text_string(&target->pattern), 0, NULL, &found);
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

// What `run` has not moved yet, and one more for each file.
static uint64_t spooled_bytes(const struct target *target)
{
    if (!target->spool || !spool_is_tended(target->spool))
        return 0;
    struct text pattern = {0};
    text_add_unglobbed(&pattern, target->spool, strlen(target->spool));
    text_add(&pattern, strrchr(text_string(&target->pattern), '/'));
    glob_t found = {0};
    uint64_t size = 0;
    struct stat status;
    glob(text_string(&pattern), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        size += 1 + (stat(found.gl_pathv[i], &status) == 0 ? (uint64_t)status.st_size : 0);
    globfree(&found);
    text_free(&pattern);
    return size;
}

// Gives a measure of progress. The order of the looks is that in which things happen to a core.
static uint64_t check(struct target *target)
{
    bool is_alive = process_is_alive(target->pid);
    uint64_t spooled = spooled_bytes(target), size = look(target, false);
    if (target->core && !is_open_anywhere(target->core)) {
        bool is_whole = dump_is_whole(target->core);
        target->is_settled = is_whole || !is_alive;
        target->problem = target->is_settled && !is_whole ? "its core is cut" : NULL;
    } else if (!target->core && !is_alive && !spooled) {
        target->is_settled = true;
        target->problem = target->pattern.length ? "it ended without writing a core" : NULL;
    }
    return spooled + size;
}

void trigger_dumps(target_list *targets, enum dump_kind kind, double patience)
{
    struct target *end = targets->items + targets->count;
    for (struct target *target = targets->items; target < end; target++)
        look(target, true);
    for (struct target *target = targets->items; target < end; target++)
        if ((target->is_settled = !dump_request(target->pipe, kind)))
            target->problem = "its driver is not reading the trigger pipe";
    uint64_t before = 0;
    for (double last_progress = seconds_now(); seconds_now() - last_progress < patience;
         usleep(LOOK_MICROSECONDS)) {
        uint64_t progress = 0;
        bool all_settled = true;
        for (struct target *target = targets->items; target < end; target++) {
            progress += target->is_settled ? 1 : check(target);
            all_settled &= target->is_settled;
        }
        if (all_settled)
            return;
        if (progress != before)
            last_progress = seconds_now();
        before = progress;
    }
    for (struct target *target = targets->items; target < end; target++)
        if (!target->is_settled)
            target->problem = target->core ? "its dump has stalled" : "no core appeared in time";
}

void trigger_free(target_list *targets)
{
    for (struct target *target = targets->items; target < targets->items + targets->count; target++) {
        for (size_t i = 0; i < target->older.count; i++)
            free(target->older.items[i]);
        free(target->older.items);
        free(target->pipe);
        free(target->core);
        free(target->spool);
        text_free(&target->pattern);
    }
    free(targets->items);
}
