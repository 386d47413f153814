#include "launch/hold.h"

#include <signal.h>
#include <unistd.h>

static pid_t start_keeper(const pid_list *stopped)
{
    pid_t parent = getpid(), keeper = fork_watcher(SIGHUP);
    // Out of reach of a signal to our group.
    if (keeper > 0)
        setpgid(keeper, keeper);
    if (keeper != 0)
        return keeper;
    sigset_t hangup;
    sigemptyset(&hangup);
    sigaddset(&hangup, SIGHUP);
    while (getppid() == parent)
        sigwaitinfo(&hangup, NULL);
    signal_all(stopped, SIGCONT);
    _exit(EXIT_SUCCESS);
}

void hold_only(struct hold *hold, const pid_list *launchers)
{
    pid_list stopped = {0};
    size_t kept = 0;
    for (const pid_t *pid = launchers->items; pid < launchers->items + launchers->count; pid++) {
        kept += pid_is_listed(&hold->stopped, *pid);
        if (pid_is_listed(&hold->stopped, *pid) || !process_is_stopped(*pid))
            ARRAY_ADD(&stopped, *pid);
    }
    pid_t old_keeper = 0;
    if (kept != stopped.count || kept != hold->stopped.count) {
        old_keeper = hold->keeper;
        hold->keeper = stopped.count ? start_keeper(&stopped) : 0;
    }
    signal_all(&stopped, SIGSTOP);
    for (const pid_t *pid = hold->stopped.items; pid < hold->stopped.items + hold->stopped.count; pid++)
        if (!pid_is_listed(&stopped, *pid))
            kill(*pid, SIGCONT);
    end_watcher(&old_keeper);
    free(hold->stopped.items);
    hold->stopped = stopped;
}

void hold_release(struct hold *hold)
{
    hold_only(hold, &(pid_list){0});
}
