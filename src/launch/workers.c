#include "launch/workers.h"

#include "base/clock.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_NO_MEMORY = ENOMEM };

struct worker {
    pid_t pid; // 0 while the place is free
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

static failure *start(const struct workload *workload, size_t task, struct worker *worker,
                      struct pollfd *watched)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno("cannot start a worker");
    pid_t child = fork_child();
    if (child == 0) {
        FILE *lines = heap_checked(fdopen(ends[1], "w"));
        if (lines)
            workload->work(workload->context, task, lines);
        worker_check_memory();
        _exit(fclose(lines) != 0);
    }
    failure *error = child < 0 ? fail_errno("cannot start a worker") : NULL;
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return error;
    }
    *worker = (struct worker){child, task, seconds_now() + workload->patience};
    *watched = (struct pollfd){ends[0], POLLIN};
    return NULL;
}

// False at the end of its output.
static bool receive(const struct workload *workload, struct worker *worker, int descriptor)
{
    char bytes[16 << 10];
    ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, bytes, sizeof bytes));
    for (const char *at = bytes, *end = bytes + MAX(size, 0); at < end;) {
        const char *stop = memchr(at, '\n', (size_t)(end - at));
        text_append(&worker->unfinished, at, (size_t)((stop ? stop : end) - at));
        if (stop && worker->unfinished.length && !heap_ran_out())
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
    if (loss)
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
                retire(workload, &workers[i], &watched[i], has_stalled);
                ended++;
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
