#include "launch/relay.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

// Slurm and systemd signal a job's processes one by one.
static const struct timespec latest_arrival = {0, 100000000};

static void testify(int channel)
{
    for (int number; recv(channel, &number, sizeof number, 0) == sizeof number;) {
        sigset_t set;
        siginfo_t info;
        sigemptyset(&set);
        sigaddset(&set, number);
        pid_t sender = TEMP_FAILURE_RETRY(sigtimedwait(&set, &info, &latest_arrival)) > 0 ? info.si_pid : -1;
        send(channel, &sender, sizeof sender, MSG_NOSIGNAL);
    }
}

void relay_start(struct relay *relay, pid_t program, char *const *command)
{
    int ends[2];
    *relay = (struct relay){program, .channel = -1};
    sigemptyset(&relay->owed);
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    if ((relay->witness = fork_watcher(SIGKILL)) == 0) {
        // Without our name, since `pkill cudbg-core` does not reach the program.
        prctl(PR_SET_NAME, "signal-witness");
        if (program_invocation_name < command[0])
            memset(program_invocation_name, 0, (size_t)(command[0] - program_invocation_name));
        testify(ends[1]);
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    relay->channel = ends[0];
}

void relay_end(struct relay *relay)
{
    end_watcher(&relay->witness);
    if (relay->channel >= 0)
        close(relay->channel);
    relay->channel = -1;
}

static bool witness_got(const struct relay *relay, int number, pid_t sender)
{
    pid_t seen;
    if (send(relay->channel, &number, sizeof number, MSG_NOSIGNAL) != sizeof number)
        return false;
    // It may have been stopped with the job.
    kill(relay->witness, SIGCONT);
    return TEMP_FAILURE_RETRY(recv(relay->channel, &seen, sizeof seen, 0)) == sizeof seen && seen == sender;
}

void relay_take(struct relay *relay, int number, pid_t sender)
{
    if ((witness_got(relay, number, sender) && getpgid(relay->program) == getpgrp()) ||
        sender == relay->program)
        return;
    if (sigismember(&relay->owed, number))
        kill(relay->program, number);
    else
        sigaddset(&relay->owed, number);
}

void relay_flush(struct relay *relay)
{
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&relay->owed, number) > 0)
            kill(relay->program, number);
    sigemptyset(&relay->owed);
}
