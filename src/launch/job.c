#include "launch/job.h"

#include "launch/dump.h"
#include "view/page.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

// In seconds. Events wake us at once; looking is for file systems that send none.
static const double look_interval = 0.5, straggler_grace = 1, termination_grace = 10;

struct job {
    const struct job_plan *plan;
    int signals, events;
    pid_t program; // 0 once it has ended
    int status;
    bool has_children, is_over, is_interrupted;

    enum { IDLE, PREPARING, ANNOUNCING } stage;
    pid_t worker;
    struct arrival arrival;
    uint64_t bytes_seen;
    double last_progress;
};

static failure *start_program(struct job *job, const sigset_t *mask, sighandler_t on_child)
{
    int report[2], problem = 0;
    if (pipe2(report, O_CLOEXEC) != 0)
        return fail_errno("cannot start a process");
    if ((job->program = fork()) == 0) {
        settings_apply(job->plan->settings);
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, mask, NULL);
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

static void start_worker(struct job *job, void (*work)(const struct job_plan *, const struct arrival *))
{
    if ((job->worker = fork()) == 0) {
        work(job->plan, &job->arrival);
        _exit(EXIT_SUCCESS);
    }
    if (job->worker < 0) {
        complain("warning: cannot start a process to work on %s", job->arrival.path);
        job->worker = 0;
    }
}

// One core at a time goes through its stages.
static void advance(struct job *job)
{
    struct spool *spool = job->plan->spool;
    if (job->worker)
        spool_take(spool, false, NULL);
    while (!job->worker) {
        if (job->stage == PREPARING) {
            failure *error = spool_deliver(spool, &job->arrival);
            if (error)
                complain("warning: %s", error->message);
            failure_free(error);
            job->stage = ANNOUNCING;
            start_worker(job, job->plan->announce);
        } else if (spool_take(spool, job->is_over, &job->arrival)) {
            job->stage = PREPARING;
            start_worker(job, job->plan->prepare);
        } else {
            job->stage = IDLE;
            break;
        }
    }
    if (job->worker || spool->bytes_written != job->bytes_seen)
        job->last_progress = seconds_now();
    job->bytes_seen = spool->bytes_written;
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
        } else if (pid == job->worker) {
            job->worker = 0;
            if (WIFSIGNALED(status))
                complain("warning: our work on %s ended early (%s); the core is kept", job->arrival.name,
                         strsignal(WTERMSIG(status)));
        }
    }
    job->has_children = pid == 0;
}

static void take_signal(struct job *job, const struct signalfd_siginfo *info)
{
    int number = (int)info->ssi_signo;
    // The terminal's signals reach the program by themselves, except a hangup, and so do its own.
    bool is_news = number == SIGHUP || (info->ssi_code != SI_KERNEL && (pid_t)info->ssi_pid != job->program);
    if (number != SIGCHLD && job->program && is_news)
        kill(job->program, number);
    if (!job->program && (number == SIGINT || number == SIGTERM))
        job->is_interrupted = true;
}

static void serve(struct job *job, double seconds)
{
    struct pollfd sources[] = {
        {job->signals, POLLIN}, {job->events, POLLIN}, {job->plan->collectors->listener, POLLIN}};
    poll(sources, COUNT_OF(sources), (int)(MAX(MIN(seconds, look_interval), 0) * 1000) + 1);
    char events[4096];
    while (read(job->events, events, sizeof events) > 0)
        ;
    for (struct signalfd_siginfo info; read(job->signals, &info, sizeof info) == sizeof info;)
        take_signal(job, &info);
    collectors_accept(job->plan->collectors);
    reap(job);
    advance(job);
}

static bool is_patient(const struct job *job)
{
    return !job->is_interrupted && seconds_now() - job->last_progress < DUMP_PATIENCE;
}

static void signal_all(const pid_list *pids, int number)
{
    for (size_t i = 0; i < pids->count; i++)
        kill(pids->items[i], number);
}

// Without ourselves, the worker and the collectors.
static pid_list job_processes(const struct job *job)
{
    pid_list all = {0}, ours = collectors_processes(job->plan->collectors);
    ARRAY_ADD(&all, getpid());
    add_descendants(&all);
    size_t kept = 0;
    for (size_t i = 1; i < all.count; i++)
        if (all.items[i] != job->worker && !pid_is_listed(&ours, all.items[i]) &&
            process_is_alive(all.items[i]))
            all.items[kept++] = all.items[i];
    all.count = kept;
    free(ours.items);
    return all;
}

static size_t count_unanswered(struct job *job, const pid_list *asked, bool only_live)
{
    size_t count = 0;
    for (size_t i = 0; i < asked->count; i++) {
        const struct participant *process =
            spool_participant(job->plan->spool, own_host_name(), asked->items[i]);
        count += !(process && process->cores) && (!only_live || process_is_alive(asked->items[i]));
    }
    return count;
}

// The first process to finish its dump aborts, and its launcher would then kill the others in mid-dump. So
// launchers are stopped meanwhile.
static void dump_everyone(struct job *job)
{
    pid_list asked = {0}, launchers = {0}, all = job_processes(job);
    spool_request_dumps(job->plan->spool, &asked);
    for (size_t i = 0; i < asked.count; i++)
        for (pid_t pid = asked.items[i]; pid_is_listed(&all, pid = process_parent(pid));)
            if (!pid_is_listed(&asked, pid) && !pid_is_listed(&launchers, pid))
                ARRAY_ADD(&launchers, pid);
    signal_all(&launchers, SIGSTOP);
    if (asked.count)
        complain("time is up: dumping %zu CUDA process%s", asked.count, asked.count == 1 ? "" : "es");
    else
        complain("time is up, and no process of the job on this machine is running CUDA: nothing to dump");
    job->last_progress = seconds_now();
    while (is_patient(job) &&
           (job->stage != IDLE || job->plan->spool->in_progress || count_unanswered(job, &asked, true)))
        serve(job, look_interval);
    advance(job);
    while (job->stage != IDLE)
        serve(job, look_interval);
    if (count_unanswered(job, &asked, false))
        complain("warning: %zu of them wrote no core", count_unanswered(job, &asked, false));
    signal_all(&launchers, SIGCONT);
    free(asked.items);
    free(launchers.items);
    free(all.items);
}

static void end_everyone(struct job *job, int number)
{
    pid_list all = job_processes(job);
    signal_all(&all, number);
    free(all.items);
    for (double end = seconds_now() + termination_grace; job->has_children && seconds_now() < end;)
        serve(job, end - seconds_now());
}

static void watch(struct job *job)
{
    double timeout = job->plan->timeout, deadline = seconds_now() + timeout;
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
        job->stage != IDLE ||
        (is_patient(job) && (job->plan->spool->in_progress || collectors_linger(job->plan->collectors))) ||
        (job->has_children && !job->is_interrupted && seconds_now() < job->last_progress + straggler_grace))
        serve(job, look_interval);
    job->is_over = true;
    for (advance(job); job->stage != IDLE;)
        serve(job, look_interval);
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
    struct job job = {plan, signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK),
                      inotify_init1(IN_CLOEXEC | IN_NONBLOCK)};
    if (job.signals < 0)
        return fail_errno("cannot watch signals");
    inotify_add_watch(job.events, plan->spool->path, IN_CREATE | IN_CLOSE_WRITE | IN_MOVED_TO);
    // Orphans stay ours, so that a timeout finds them.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    failure *error = start_program(&job, &before, signal(SIGCHLD, SIG_DFL));
    if (!error)
        watch(&job);
    *status = job.status;
    *lives_on = job.has_children || plan->spool->in_progress;
    close(job.signals);
    close(job.events);
    return error;
}
