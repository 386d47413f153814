#include "launch/workers.h"

#include "base/clock.h"
#include "base/text.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_NO_MEMORY = ENOMEM };

// A worker's line when it has done its task, and waits for the number of the next.
#define READY "+"

struct worker {
    pid_t pid; // 0 while the place is free
    enum { WORKING, WAITING, DISMISSED } state;
    size_t task;
    double deadline;
    struct text unfinished;
};

static pid_t fork_child(void)
{
    fflush(NULL);
    pid_t parent = getpid(), child = fork();
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(EXIT_FAILURE);
    if (child == 0)
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    return child;
}

static failure *await(pid_t child, bool has_stalled, double seconds)
{
    int status = 0;
    if (has_stalled)
        kill(child, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (has_stalled || (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM))
        return fail(CUDBGCORE_IO, "the reader stalled on it for %g s; --timeout allows longer", seconds);
    if (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_NO_MEMORY)
        return fail_memory();
    if (WIFSIGNALED(status))
        return fail(CUDBGCORE_DAMAGED, "the reader crashed on it (%s)", strsignal(WTERMSIG(status)));
    return status ? fail(CUDBGCORE_DAMAGED, "the reader crashed on it (exit status %d)", WEXITSTATUS(status))
                  : NULL;
}

void worker_check_memory(void)
{
    if (heap_ran_out())
        _exit(STATUS_NO_MEMORY);
}

failure *run_isolated(void (*work)(void *context), void *context, double seconds)
{
    pid_t child = fork_child();
    if (child == 0) {
        uint64_t microseconds = (uint64_t)(MIN(seconds, 1e9) * 1e6) + 1;
        setitimer(ITIMER_REAL,
                  &(struct itimerval){
                      .it_value = {(time_t)(microseconds / 1000000), (suseconds_t)(microseconds % 1000000)}},
                  NULL);
        work(context);
        fflush(NULL);
        _exit(EXIT_SUCCESS);
    }
    return child < 0 ? fail_errno("cannot start a worker") : await(child, false, seconds);
}

_Noreturn static void serve(const struct workload *workload, size_t task, int parent)
{
    FILE *lines = heap_checked(fdopen(parent, "w"));
    for (bool is_fit = lines != NULL; is_fit;) {
        is_fit = workload->work(workload->context, task, lines);
        worker_check_memory();
        is_fit = is_fit && fputs(READY "\n", lines) >= 0 && fflush(lines) == 0 &&
                 TEMP_FAILURE_RETRY(recv(parent, &task, sizeof task, MSG_WAITALL)) == sizeof task;
    }
    worker_check_memory();
    _exit(fclose(lines) != 0);
}

static failure *start(const struct workload *workload, size_t task, struct worker *worker,
                      struct pollfd *watched)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno("cannot start a worker");
    pid_t child = fork_child();
    if (child == 0)
        serve(workload, task, ends[1]);
    failure *error = child < 0 ? fail_errno("cannot start a worker") : NULL;
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return error;
    }
    *worker = (struct worker){child, WORKING, task, seconds_now() + workload->patience};
    *watched = (struct pollfd){ends[0], POLLIN};
    return NULL;
}

// False when there is no such task or the worker cannot take it, which then ends.
static bool assign(const struct workload *workload, size_t task, struct worker *worker, int descriptor)
{
    bool is_sent = task < workload->count &&
                   TEMP_FAILURE_RETRY(send(descriptor, &task, sizeof task, MSG_NOSIGNAL)) == sizeof task;
    if (!is_sent)
        shutdown(descriptor, SHUT_WR);
    worker->state = is_sent ? WORKING : DISMISSED;
    worker->task = task;
    return is_sent;
}

// False at the end of its output.
static bool receive(const struct workload *workload, struct worker *worker, int descriptor)
{
    char bytes[16 << 10];
    ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, bytes, sizeof bytes));
    for (const char *at = bytes, *end = bytes + MAX(size, 0); at < end;) {
        const char *stop = memchr(at, '\n', (size_t)(end - at));
        text_append(&worker->unfinished, at, (size_t)((stop ? stop : end) - at));
        if (stop && same_text(text_string(&worker->unfinished), READY))
            worker->state = WAITING;
        else if (stop && worker->unfinished.length && !heap_ran_out())
            workload->take_line(workload->context, worker->task, worker->unfinished.bytes);
        if (stop)
            text_truncate(&worker->unfinished, 0);
        at = stop ? stop + 1 : end;
    }
    // A little more than a child of its own is given.
    worker->deadline = seconds_now() + workload->patience + 1;
    return size > 0;
}

static void retire(const struct workload *workload, struct worker *worker, struct pollfd *watched,
                   bool has_stalled)
{
    failure *loss = await(worker->pid, has_stalled, workload->patience);
    if (loss && worker->state == WORKING)
        workload->take_loss(workload->context, worker->task, loss->message);
    failure_free(loss);
    close(watched->fd);
    text_free(&worker->unfinished);
    worker->pid = 0;
    watched->fd = -1;
}

failure *workers_run(const struct workload *workload)
{
    enum { TICK_MILLISECONDS = 100 };
    size_t places = MAX(MIN(workload->parallel, workload->count), 1), started = 0, ended = 0;
    struct worker *workers = heap_alloc(places, sizeof *workers);
    struct pollfd *watched = heap_alloc(places, sizeof *watched);
    failure *error = workers && watched ? NULL : fail_memory();
    signal(SIGCHLD, SIG_DFL);
    while (workers && watched && !error && !heap_ran_out() && ended < workload->count) {
        for (size_t i = 0; i < places; i++) {
            watched[i].fd = workers[i].pid ? watched[i].fd : -1;
            if (!error && !workers[i].pid && started < workload->count &&
                !(error = start(workload, started, &workers[i], &watched[i])))
                started++;
        }
        // Out of processes or descriptors: go on with the workers that there are.
        if (error && started > ended) {
            failure_free(error);
            error = NULL;
        }
        int ready = poll(watched, places, TICK_MILLISECONDS);
        double now = seconds_now();
        for (size_t i = 0; ready >= 0 && i < places; i++) {
            bool has_stalled = workers[i].pid && !watched[i].revents && now > workers[i].deadline;
            if (has_stalled ||
                (workers[i].pid && watched[i].revents && !receive(workload, &workers[i], watched[i].fd))) {
                ended += workers[i].state == WORKING;
                retire(workload, &workers[i], &watched[i], has_stalled);
            } else if (workers[i].pid && workers[i].state == WAITING) {
                ended++;
                started += assign(workload, started, &workers[i], watched[i].fd);
            }
        }
        if (ready < 0 && errno != EINTR && !error)
            error = fail_errno("cannot wait for the workers");
        progress_tell(workload->progress, "files", ended, workload->count);
    }
    for (size_t i = 0; workers && watched && i < places; i++)
        if (workers[i].pid) {
            kill(workers[i].pid, SIGKILL);
            retire(workload, &workers[i], &watched[i], false);
        }
    free(workers);
    free(watched);
    return unless_out_of_memory(error);
}
