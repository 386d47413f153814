#include "launch/hold.h"

#include <signal.h>
#include <unistd.h>

static pid_t start_keeper(const pid_list *stopped)
{
    pid_t parent = getpid(), keeper = fork_watcher(SIGHUP);
    if (keeper != 0)
        return keeper;
    sigset_t hangup;
    sigemptyset(&hangup);
    sigaddset(&hangup, SIGHUP);
    setsid();
    while (getppid() == parent)
        sigwaitinfo(&hangup, NULL);
    signal_all(stopped, SIGCONT);
    _exit(EXIT_SUCCESS);
}

void hold_only(struct hold *hold, const pid_list *launchers)
{
    pid_list stopped = {0};
    bool has_changed = false;
    for (const pid_t *pid = launchers->items; pid < launchers->items + launchers->count; pid++)
        if (pid_is_listed(&hold->stopped, *pid) || !process_is_stopped(*pid)) {
            has_changed |= !pid_is_listed(&hold->stopped, *pid);
            ARRAY_ADD(&stopped, *pid);
        }
    signal_all(&stopped, SIGSTOP);
    for (const pid_t *pid = hold->stopped.items; pid < hold->stopped.items + hold->stopped.count; pid++)
        if (!pid_is_listed(&stopped, *pid)) {
            has_changed = true;
            kill(*pid, SIGCONT);
        }
    free(hold->stopped.items);
    hold->stopped = stopped;
    if (has_changed) {
        end_watcher(&hold->keeper);
        hold->keeper = stopped.count ? start_keeper(&stopped) : 0;
    }
}

void hold_release(struct hold *hold)
{
    hold_only(hold, &(pid_list){0});
}
