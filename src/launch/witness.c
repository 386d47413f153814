#include "launch/witness.h"

#include <errno.h>
#include <signal.h>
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

void witness_start(struct witness *witness, char *const *command)
{
    int ends[2];
    *witness = (struct witness){0, -1};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    if ((witness->pid = fork_watcher(SIGKILL)) == 0) {
        // Without our name, since `pkill cudbg-core` does not reach the program.
        prctl(PR_SET_NAME, "signal-witness");
        if (program_invocation_name < command[0])
            memset(program_invocation_name, 0, (size_t)(command[0] - program_invocation_name));
        testify(ends[1]);
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    witness->channel = ends[0];
}

void witness_end(struct witness *witness)
{
    end_watcher(&witness->pid);
    if (witness->channel >= 0)
        close(witness->channel);
    witness->channel = -1;
}

bool witness_got(const struct witness *witness, int number, pid_t sender)
{
    pid_t seen;
    if (send(witness->channel, &number, sizeof number, MSG_NOSIGNAL) != sizeof number)
        return false;
    // It may have been stopped with the job.
    kill(witness->pid, SIGCONT);
    return TEMP_FAILURE_RETRY(recv(witness->channel, &seen, sizeof seen, 0)) == sizeof seen && seen == sender;
}
