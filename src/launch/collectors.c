#include "launch/collectors.h"

#include "handshake.h"
#include "launch/settings.h"
#include "view/screen.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/wait.h>

failure *collectors_listen(struct collectors *collectors)
{
    uint64_t chance;
    struct sockaddr_un address;
    if (getrandom(&chance, sizeof chance, 0) != sizeof chance)
        return fail_errno("cannot name the collector's socket");
    snprintf(collectors->name, sizeof collectors->name, "cudbg-core-%" PRIx64, chance);
    socklen_t length = collector_address(collectors->name, &address);
    collectors->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (collectors->listener < 0 || bind(collectors->listener, (struct sockaddr *)&address, length) != 0 ||
        listen(collectors->listener, SOMAXCONN) != 0)
        return fail_errno("cannot open the collector's socket");
    return NULL;
}

void collectors_close(struct collectors *collectors)
{
    if (collectors->listener >= 0)
        close(collectors->listener);
    free(collectors->list.items);
}

static void start(struct collectors *collectors, struct assignment assignment)
{
    // A process that calls twice has become another program in between.
    for (struct collector *old = collectors->list.items;
         old < collectors->list.items + collectors->list.count; old++)
        if (old->assignment.target == assignment.target) {
            old->assignment.target = 0;
            kill(old->pid, SIGKILL);
        }
    assignment.is_needed =
        mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t pid = assignment.is_needed == MAP_FAILED ? -1 : fork();
    if (pid == 0) {
        close(collectors->listener);
        prctl(PR_SET_NAME, COLLECTOR_NAME);
        collectors->collect_from(&assignment, collectors->context);
        _exit(EXIT_SUCCESS);
    }
    if (pid < 0)
        complain("warning: cannot start a collector for process %d", assignment.target);
    else
        ARRAY_ADD(&collectors->list, ((struct collector){pid, assignment}));
}

void collectors_accept(struct collectors *collectors)
{
    for (int connection; collectors->listener >= 0 &&
                         (connection = accept4(collectors->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        struct ucred peer = peer_of(connection);
        // Root's job may have become another user.
        if (peer.pid && (peer.uid == geteuid() || (!geteuid() && process_descends_from(peer.pid, getpid()))))
            start(collectors, (struct assignment){peer.pid, connection});
        close(connection);
    }
}

void collectors_reap(struct collectors *collectors, pid_t child, int status)
{
    size_t i = 0;
    while (i < collectors->list.count && collectors->list.items[i].pid != child)
        i++;
    if (i == collectors->list.count)
        return;
    struct assignment ended = collectors->list.items[i].assignment;
    collectors->list.items[i] = collectors->list.items[--collectors->list.count];
    if (ended.target && WIFSIGNALED(status))
        complain("warning: the collector of process %d ended early (%s)", ended.target,
                 strsignal(WTERMSIG(status)));
    if (ended.target && *ended.is_needed && process_is_alive(ended.target)) {
        complain("aborting process %d: the driver would wait for its collector for ever", ended.target);
        kill(ended.target, SIGABRT);
    }
    munmap(ended.is_needed, sizeof(bool));
}

pid_list collectors_processes(const struct collectors *collectors)
{
    pid_list pids = {0};
    for (size_t i = 0; i < collectors->list.count; i++)
        ARRAY_ADD(&pids, collectors->list.items[i].pid);
    if (pids.count)
        add_descendants(&pids);
    return pids;
}

bool collectors_linger(const struct collectors *collectors)
{
    for (size_t i = 0; i < collectors->list.count; i++)
        if (!process_is_alive(collectors->list.items[i].assignment.target))
            return true;
    return false;
}
