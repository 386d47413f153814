#include "launch/job.h"

#include "launch/dump.h"
#include "launch/hold.h"
#include "launch/obstacles.h"
#include "launch/relay.h"
#include "view/screen.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

// In seconds. Events wake us at once; looking is for file systems that send none.
static const double look_interval = 0.5, straggler_grace = 1, termination_grace = 10;
// A dump's file appears only when the GPU has been read, so another rank's may still follow for so long.
static const double follower_grace = 5;
// For the driver's own abort after a fault.
static const double abort_grace = 10;

enum { EXIT_SHOWS_FAULT = 42, STATUS_ABORTED = 128 + SIGABRT, STATUS_KILLED = 128 + SIGKILL };

struct job {
    const struct job_plan *plan;
    int signals;
    pid_t program; // 0 once it has ended
    int status;
    bool has_children, is_over, is_interrupted, has_unaborted_fault;
    struct roster roster;
    struct relay relay;

    struct hold hold;
    double first_dump, last_dump; // of the latest dumps that came close together

    enum { IDLE, JUDGING, PREPARING, ANNOUNCING } stage; // of the oldest arrival
    pid_t worker;
    uint64_t bytes_seen;
    double last_progress;
};

// NOLINTBEGIN(bugprone-macro-parentheses): a name
#define EACH_PROCESS(job, process)                                    \
    for (struct participant *process = (job)->roster.processes.items; \
         process < (job)->roster.processes.items + (job)->roster.processes.count; process++)
// NOLINTEND(bugprone-macro-parentheses)

static failure *start_program(struct job *job, const sigset_t *mask, sighandler_t on_child)
{
    int report[2], problem = 0;
    if (pipe2(report, O_CLOEXEC) != 0)
        return fail_errno("cannot start a process");
    if ((job->program = fork()) == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, mask, NULL);
        if (settings_apply(job->plan->settings))
            execvp(job->plan->command[0], job->plan->command);
        problem = errno;
        _exit(write(report[1], &problem, sizeof problem) > 0 ? EXIT_RUN_FAILED : EXIT_FAILURE);
    }
    problem = job->program < 0 ? errno : 0;
    close(report[1]);
    if (read(report[0], &problem, sizeof problem) > 0)
        waitpid(job->program, NULL, 0);
    close(report[0]);
    errno = problem;
    return problem ? fail_errno("cannot run %s", job->plan->command[0]) : NULL;
}

static struct participant *process_at_work(const struct job *job)
{
    return roster_find(&job->roster, job->roster.arrivals.items->host, job->roster.arrivals.items->pid);
}

static bool is_unaborted(const struct participant *process)
{
    return settings_skip_abort() || skips_abort(text_span(&process->environment));
}

static int work(const struct job *job)
{
    const struct job_plan *plan = job->plan;
    const struct arrival *arrival = job->roster.arrivals.items;
    const struct participant *process = process_at_work(job);
    if (job->stage == JUDGING && (is_unaborted(process) || process_is_alive(process->local_pid)))
        return plan->shows_fault(arrival) ? EXIT_SHOWS_FAULT : EXIT_SUCCESS;
    if (job->stage == PREPARING)
        plan->prepare(plan, arrival, process);
    if (job->stage == ANNOUNCING)
        plan->announce(plan, arrival);
    return EXIT_SUCCESS;
}

// One core at a time goes through its stages.
static void advance(struct job *job)
{
    struct roster *roster = &job->roster;
    while (!job->worker && roster->arrivals.count) {
        if (job->stage == ANNOUNCING) {
            roster_finish_arrival(roster);
            job->stage = IDLE;
            continue;
        }
        failure *error =
            ++job->stage == ANNOUNCING ? spool_deliver(roster->spool, roster->arrivals.items) : NULL;
        if (error)
            complain("warning: %s", error->message);
        failure_free(error);
        if ((job->worker = fork()) == 0)
            _exit(work(job));
        if (job->worker < 0) {
            complain("warning: cannot start a process to work on %s", roster->arrivals.items->path);
            job->worker = 0;
        }
    }
    if (job->worker || roster->bytes_written != job->bytes_seen)
        job->last_progress = seconds_now();
    job->bytes_seen = roster->bytes_written;
}

static void note_fault(struct job *job, struct participant *process)
{
    job->has_unaborted_fault |= is_unaborted(process);
    process->end_at = seconds_now() + (is_unaborted(process) ? 0 : abort_grace);
}

static void end_faulted(struct job *job)
{
    EACH_PROCESS (job, process) {
        pid_t pid = process->local_pid;
        if (process->end_at == 0 || seconds_now() < process->end_at || process->is_dumping ||
            !process_is_alive(pid) || process_status(pid, "CoreDumping") || process_status(pid, "TracerPid"))
            continue;
        end_for_fault(pid);
        process->end_at = 0;
    }
}

static void reap(struct job *job)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        collectors_reap(job->plan->collectors, pid, status);
        if (pid == job->program) {
            job->program = 0;
            job->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
            relay_end(&job->relay);
        } else if (pid == job->worker) {
            job->worker = 0;
            if (WIFSIGNALED(status))
                complain("warning: our work on %s ended early (%s); the core is kept",
                         job->roster.arrivals.items->name, strsignal(WTERMSIG(status)));
            else if (WEXITSTATUS(status) == EXIT_SHOWS_FAULT)
                note_fault(job, process_at_work(job));
        }
    }
    job->has_children = pid == 0;
}

static bool is_patient(const struct job *job)
{
    return !job->is_interrupted && seconds_now() - job->last_progress < DUMP_PATIENCE;
}

static const struct participant *find_local(const struct job *job, pid_t pid)
{
    EACH_PROCESS (job, process)
        if (process->local_pid == pid)
            return process;
    return NULL;
}

static bool may_follow(const struct job *job, const struct participant *process)
{
    return seconds_now() < job->last_dump + follower_grace && process->local_pid && !process->has_ended &&
           process->last_dump < job->first_dump;
}

// A CUDA process may be reading its own GPU. So for a dump that only may follow, it is not stopped anew.
static bool can_wait(const struct job *job, pid_t launcher)
{
    const struct participant *process = find_local(job, launcher);
    return !process || (!process->is_dumping && pid_is_listed(&job->hold.stopped, launcher));
}

static void hold_launchers(struct job *job)
{
    EACH_PROCESS (job, process)
        if (process->is_dumping && process->last_dump > job->last_dump) {
            if (process->last_dump > job->last_dump + follower_grace)
                job->first_dump = job->last_progress = process->last_dump;
            job->last_dump = process->last_dump;
        }
    pid_list launchers = {0};
    EACH_PROCESS (job, process) {
        bool is_busy = !process->has_ended && (process->is_dumping || process->is_asked);
        if (!is_patient(job) || !(is_busy || may_follow(job, process)) ||
            !process_descends_from(process->local_pid, getpid()))
            continue;
        for (pid_t pid = process->local_pid; (pid = process_parent(pid)) && pid != getpid();)
            if (is_busy || can_wait(job, pid))
                add_pid_once(&launchers, pid);
    }
    hold_only(&job->hold, &launchers);
    free(launchers.items);
}

static void take_signal(struct job *job, const struct signalfd_siginfo *info)
{
    int number = (int)info->ssi_signo;
    if (job->program && number != SIGCHLD)
        relay_take(&job->relay, number, (pid_t)info->ssi_pid);
    if (!job->program && (number == SIGINT || number == SIGTERM))
        job->is_interrupted = true;
}

static void serve(struct job *job, double seconds)
{
    struct pollfd sources[] = {{job->signals, POLLIN},
                               {job->plan->spool->events, POLLIN},
                               {job->plan->collectors->listener, POLLIN}};
    poll(sources, COUNT_OF(sources), (int)(MAX(MIN(seconds, look_interval), 0) * 1000) + 1);
    char events[4096];
    while (read(job->plan->spool->events, events, sizeof events) > 0)
        ;
    for (struct signalfd_siginfo info; read(job->signals, &info, sizeof info) == sizeof info;)
        take_signal(job, &info);
    collectors_accept(job->plan->collectors);
    reap(job);
    roster_look(&job->roster);
    hold_launchers(job);
    roster_gather(&job->roster, job->is_over);
    end_faulted(job);
    // A signal would cut the program's own dump.
    const struct participant *program = find_local(job, job->program);
    if (job->program && !(program && program->is_dumping && is_patient(job)))
        relay_flush(&job->relay);
    advance(job);
}

// Not ourselves, nor those that work for us.
static void signal_job(const struct job *job, int number)
{
    pid_list all = {0}, ours = collectors_processes(job->plan->collectors);
    ARRAY_ADD(&all, getpid());
    add_descendants(&all);
    ARRAY_ADD(&ours, job->worker);
    ARRAY_ADD(&ours, job->relay.witness);
    ARRAY_ADD(&ours, job->hold.keeper);
    for (size_t i = 1; i < all.count; i++)
        if (!pid_is_listed(&ours, all.items[i]) &&
            (number != SIGCONT || !pid_is_listed(&job->hold.stopped, all.items[i])))
            kill(all.items[i], number);
    free(ours.items);
    free(all.items);
}

static size_t count_asked(const struct job *job)
{
    size_t count = 0;
    EACH_PROCESS (job, process)
        count += process->is_asked;
    return count;
}

static void dump_everyone(struct job *job)
{
    // A stopped process would not answer.
    signal_job(job, SIGCONT);
    serve(job, 0);
    job->last_progress = seconds_now();
    // The launchers are held before any dump can begin.
    EACH_PROCESS (job, process)
        process->is_asked = true;
    hold_launchers(job);
    size_t asked = roster_request_dumps(&job->roster);
    if (asked)
        complain("time is up: dumping %zu CUDA process%s", asked, asked == 1 ? "" : "es");
    else
        complain("time is up, and no CUDA process on this machine is waiting for a trigger: nothing to dump");
    while (job->roster.arrivals.count || (is_patient(job) && (job->roster.in_progress || count_asked(job))))
        serve(job, look_interval);
    if (job->roster.unanswered + count_asked(job))
        complain("warning: %zu of them wrote no core", job->roster.unanswered + count_asked(job));
    EACH_PROCESS (job, process)
        process->is_asked = false;
    job->last_dump = 0;
    hold_release(&job->hold);
}

static void end_everyone(struct job *job, int number)
{
    signal_job(job, number);
    signal_job(job, SIGCONT);
    for (double end = seconds_now() + termination_grace; job->has_children && seconds_now() < end;)
        serve(job, end - seconds_now());
}

static bool awaits_dumps(const struct job *job)
{
    EACH_PROCESS (job, process)
        if (may_follow(job, process))
            return true;
    return job->roster.in_progress || collectors_linger(job->plan->collectors);
}

// Inside a launcher, our end is what makes it kill the other ranks.
static void await_neighbours(struct job *job)
{
    uint64_t before = 0, progress;
    for (double end = INFINITY; !job->is_interrupted && seconds_now() < end &&
                                (progress = spool_neighbours_progress(job->plan->spool));
         before = progress) {
        if (progress != before)
            end = seconds_now() + follower_grace;
        serve(job, look_interval);
    }
}

static void watch(struct job *job, double start)
{
    double timeout = job->plan->timeout, deadline = start + timeout;
    while (job->program && (timeout == 0 || seconds_now() < deadline))
        serve(job, timeout == 0 ? look_interval : deadline - seconds_now());
    if (job->program) {
        dump_everyone(job);
        end_everyone(job, SIGTERM);
        end_everyone(job, SIGKILL);
        job->status = EXIT_TIMED_OUT;
    }
    // A launcher may have ended before its ranks, and those may be in mid-dump.
    job->last_progress = seconds_now();
    while (
        job->roster.arrivals.count || (is_patient(job) && awaits_dumps(job)) ||
        (job->has_children && !job->is_interrupted && seconds_now() < job->last_progress + straggler_grace))
        serve(job, look_interval);
    job->is_over = true;
    for (serve(job, 0); job->roster.arrivals.count;)
        serve(job, look_interval);
    serve(job, 0);
    if (job->last_dump != 0 && is_one_of_several())
        await_neighbours(job);
    hold_release(&job->hold);
    reap(job);
}

// The recorder tells of a fault that the driver reported. Without that word, only the status hints at one.
static void conclude(struct job *job)
{
    const struct roster *roster = &job->roster;
    bool has_failed = job->status && job->status < 128 && job->status != EXIT_TIMED_OUT;
    bool was_removed = roster->spool->was_removed;
    bool may_have_faulted = job->status == STATUS_ABORTED
                                ? roster->has_met_any || was_removed || geteuid() == 0
                                : has_failed && (roster->has_met_unrecorded || was_removed);
    if (may_have_faulted && !roster->has_accounted)
        complain("warning: the job failed and left no GPU core. If it had a GPU fault, the core was not "
                 "written. %s",
                 likely_obstacle(roster->spool, (struct span){0}));
    if (job->has_unaborted_fault && job->status == 0) {
        complain("the job succeeded in spite of a GPU fault, so its results may be corrupt: exiting with %d",
                 STATUS_KILLED);
        job->status = STATUS_KILLED;
    }
}

failure *job_run(const struct job_plan *plan, int *status, bool *lives_on)
{
    static const int handled[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE};
    sigset_t set, before;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaddset(&set, handled[i]);
    sigprocmask(SIG_BLOCK, &set, &before);
    // A closed stderr is no reason to leave the cores, nor news for the program.
    sigdelset(&set, SIGPIPE);
    struct job job = {plan, signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK), .roster.spool = plan->spool};
    if (job.signals < 0)
        return fail_errno("cannot watch signals");
    // Orphans stay ours, so that a timeout finds them.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    double start = seconds_now();
    failure *error = start_program(&job, &before, signal(SIGCHLD, SIG_DFL));
    if (!error) {
        relay_start(&job.relay, job.program, plan->command);
        watch(&job, start);
    }
    *lives_on = job.has_children || job.roster.in_progress;
    roster_close(&job.roster);
    conclude(&job);
    *status = job.status;
    close(job.signals);
    return error;
}
