#include "launch/roster.h"

#include "journal.h"
#include "launch/dump.h"
#include "launch/obstacles.h"
#include "launch/settings.h"
#include "view/screen.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct participant *roster_find(const struct roster *roster, const char *host, pid_t pid)
{
    for (size_t i = 0; i < roster->processes.count; i++)
        if (roster->processes.items[i].pid == pid && same_text(roster->processes.items[i].host, host))
            return &roster->processes.items[i];
    return NULL;
}

static bool find_pipe(const struct spool *spool, pid_t pid, struct open_file *pipe)
{
    struct text pattern = {0};
    text_add_unglobbed(&pattern, spool->inbox, strlen(spool->inbox));
    text_add(&pattern, "/" PIPE_PREFIX "*");
    bool found = process_find_open(pid, text_string(&pattern), pipe);
    text_free(&pattern);
    return found;
}

static bool is_in_job(const struct spool *spool, pid_t pid)
{
    return process_descends_from(pid, getpid()) || find_pipe(spool, pid, NULL);
}

// In a container with pids of its own, the number in a name is some other process's here.
static pid_t find_local_pid(const struct spool *spool, pid_t named)
{
    if (is_in_job(spool, named))
        return named;
    pid_list all = all_processes();
    pid_t found = 0;
    for (size_t i = 0; !found && i < all.count; i++)
        if (process_status(all.items[i], "NSpid") == named && is_in_job(spool, all.items[i]))
            found = all.items[i];
    free(all.items);
    return found;
}

// A process that becomes another program starts a new one under the same name.
static void hold_journal(const struct spool *spool, struct participant *process, const char *name)
{
    struct stat named, held;
    if (fstatat(spool->inbox_descriptor, name, &named, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(named.st_mode) ||
        (process->journal >= 0 && fstat(process->journal, &held) == 0 && held.st_ino == named.st_ino))
        return;
    if (process->journal >= 0)
        close(process->journal);
    process->journal = openat(spool->inbox_descriptor, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

// The recorder's lock speaks for a process that we cannot see. Any other failure means that there are no
// locks.
static bool is_locked(int journal)
{
    if (journal < 0)
        return false;
    if (flock(journal, LOCK_SH | LOCK_NB) != 0)
        return errno == EWOULDBLOCK;
    flock(journal, LOCK_UN);
    return false;
}

static bool has_ended(const struct participant *process)
{
    if (process->local_pid)
        return !process_is_alive(process->local_pid);
    return process->is_local && !process_is_alive(process->pid) && !is_locked(process->journal);
}

static void meet(struct roster *roster, const struct spooled *file)
{
    struct participant *process = roster_find(roster, file->host, file->pid);
    if (!process && (process = ARRAY_PUSH(&roster->processes))) {
        *process = (struct participant){
            .pid = file->pid, .journal = -1, .is_local = same_text(file->host, own_host_name())};
        memcpy(process->host, file->host, sizeof process->host);
    }
    if (!process)
        return;
    bool is_new = !(process->files_seen >> file->kind & 1);
    roster->has_met_any = true;
    process->files_seen |= 1u << file->kind;
    if (!process->is_local)
        return;
    if (file->kind == SPOOLED_JOURNAL)
        hold_journal(roster->spool, process, file->name);
    if ((file->kind == SPOOLED_CORE && !process->is_stuck) ||
        (file->kind == SPOOLED_MARK && !process->has_ended)) {
        process->is_dumping = true;
        process->last_dump = seconds_now();
    }
    if (is_new && !process->local_pid)
        process->local_pid = find_local_pid(roster->spool, file->pid);
    if (is_new && process->local_pid && !process->command.length) {
        process_read(process->local_pid, "cmdline", &process->command);
        process_read(process->local_pid, "environ", &process->environment);
    }
    if (is_new && process->local_pid && file->kind == SPOOLED_CORE)
        process_read(process->local_pid, "maps", &process->maps);
}

void roster_look(struct roster *roster)
{
    // Before the listing, since a process may dump just before it ends.
    for (size_t i = 0; i < roster->processes.count; i++) {
        roster->processes.items[i].has_ended = has_ended(&roster->processes.items[i]);
        roster->processes.items[i].is_dumping = false;
    }
    spool_restore(roster->spool, roster->processes.count > 0);
    free(roster->files.items);
    roster->files = spool_list(roster->spool);
    for (size_t i = 0; i < roster->files.count; i++)
        if (roster->files.items[i].kind != SPOOLED_OTHER)
            meet(roster, &roster->files.items[i]);
}

static void take_if_finished(struct roster *roster, struct participant *process, const struct spooled *core,
                             bool is_over)
{
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/%s", roster->spool->inbox, core->name);
    if (process->is_stuck || (!process->is_local && !is_over) || lstat(path, &status) != 0)
        return;
    if (process->is_local && (process_has_open(process->local_pid, path) || is_open_anywhere(path) ||
                              !(is_over || has_ended(process) || dump_is_whole(path)))) {
        roster->in_progress++;
        roster->bytes_written += (uint64_t)status.st_size;
        return;
    }
    struct arrival *arrival = ARRAY_PUSH(&roster->arrivals);
    failure *error = arrival ? spool_admit(roster->spool, core, arrival) : fail_memory();
    roster->has_accounted = true;
    process->cores++;
    process->is_asked = process->is_dumping = false;
    process->files_seen &= ~(1u << SPOOLED_CORE);
    process->is_stuck = error != NULL;
    process->cores_waiting += !error;
    roster->arrivals.count -= error && arrival;
    if (error)
        complain("warning: %s", error->message);
    failure_free(error);
}

static uint32_t recorded_fault(const struct participant *process)
{
    uint64_t magic;
    uint32_t fault;
    return pread(process->journal, &magic, sizeof magic, 0) == sizeof magic && magic == JOURNAL_MAGIC &&
                   pread(process->journal, &fault, sizeof fault, offsetof(struct journal, fault)) ==
                       sizeof fault
               ? fault
               : 0;
}

static void dismiss(struct roster *roster, struct participant *process)
{
    uint32_t fault = process->cores ? 0 : recorded_fault(process);
    if (process->files_seen >> SPOOLED_CORE & 1 && !process->is_dumping && !process->is_stuck) {
        complain("warning: the job removed the core of process %d while it was written", process->pid);
        roster->has_accounted = true;
    } else if (fault && !process->is_dumping) {
        complain("warning: process %d had a GPU fault (CUDA error %" PRIu32 ") and left no core. %s",
                 process->pid, fault, likely_obstacle(roster->spool, text_span(&process->environment)));
        roster->has_accounted = true;
    }
    roster->unanswered += process->is_asked;
    roster->has_met_unrecorded |= !(process->files_seen >> SPOOLED_JOURNAL & 1);
    text_free(&process->command);
    text_free(&process->environment);
    text_free(&process->maps);
    if (process->journal >= 0)
        close(process->journal);
}

// A job may start thousands of processes, one after another, and each journal takes megabytes.
static void sweep(struct roster *roster)
{
    for (size_t i = roster->processes.count; i--;) {
        struct participant *process = &roster->processes.items[i];
        if (!process->has_ended || process->is_dumping || process->cores_waiting || process->is_stuck)
            continue;
        dismiss(roster, process);
        for (const struct spooled *file = roster->files.items;
             file < roster->files.items + roster->files.count; file++)
            if (file->kind > SPOOLED_CORE && roster_find(roster, file->host, file->pid) == process)
                unlinkat(roster->spool->inbox_descriptor, file->name, 0);
        *process = roster->processes.items[--roster->processes.count];
    }
}

void roster_gather(struct roster *roster, bool is_over)
{
    roster->in_progress = roster->bytes_written = 0;
    for (const struct spooled *file = roster->files.items; file < roster->files.items + roster->files.count;
         file++) {
        struct stat status;
        struct participant *process = roster_find(roster, file->host, file->pid);
        if (starts_with(file->name, DRAFT_PREFIX) &&
            fstatat(roster->spool->inbox_descriptor, file->name, &status, 0) == 0)
            roster->bytes_written += (uint64_t)status.st_size;
        if (process && file->kind == SPOOLED_JOURNAL && !process->is_local && is_over)
            hold_journal(roster->spool, process, file->name);
        if (process && file->kind == SPOOLED_CORE)
            take_if_finished(roster, process, file, is_over);
    }
    sweep(roster);
}

void roster_finish_arrival(struct roster *roster)
{
    struct arrival *oldest = roster->arrivals.items;
    roster_find(roster, oldest->host, oldest->pid)->cores_waiting--;
    memmove(oldest, oldest + 1, --roster->arrivals.count * sizeof *oldest);
}

size_t roster_request_dumps(struct roster *roster)
{
    size_t heard = 0;
    for (size_t i = 0; i < roster->processes.count; i++) {
        struct participant *process = &roster->processes.items[i];
        struct open_file pipe;
        bool is_found = find_pipe(roster->spool, process->local_pid, &pipe);
        if (!is_found)
            snprintf(pipe.path, sizeof pipe.path, "%s/" PIPE_PREFIX "%s-%d", roster->spool->inbox,
                     process->host, process->pid);
        process->is_asked = process->is_local && process->files_seen >> SPOOLED_PIPE & 1 &&
                            dump_request(is_found ? pipe.link : pipe.path, DUMP_AS_DRIVER);
        heard += process->is_asked;
    }
    return heard;
}

void roster_close(struct roster *roster)
{
    for (size_t i = 0; i < roster->processes.count; i++)
        dismiss(roster, &roster->processes.items[i]);
    free(roster->processes.items);
    free(roster->arrivals.items);
    free(roster->files.items);
}
