#include "collector_process/lifecycle.h"

#include "collector_process/snapshot.h"
#include "collector_process/watchdog.h"
#include "handshake.h"
#include "launch/dump.h"
#include "launch/settings.h"
#include "view/screen.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434 // on every processor; the headers of Linux 4.18 lack it
#endif

enum { CALL_SECONDS = 60, LOOK_MILLISECONDS = 500 };

struct lifecycle {
    const struct assignment *assignment;
    struct duty duty;
    struct inventory inventory;
    struct snapshot snapshot;
    int wakeup, requests;
    bool is_suspended, has_faulted, has_dumped_fault;
    CUDBGResult internal_error;
};

static void report(const struct lifecycle *lifecycle, const char *outcome, failure *error)
{
    if (error)
        complain("warning: process %d %s: %s", lifecycle->assignment->target, outcome, error->message);
    failure_free(error);
}

static void rescue(void *context, const char *what_happened)
{
    struct lifecycle *lifecycle = context;
    complain("warning: the collector of process %d %s", lifecycle->assignment->target, what_happened);
    report(lifecycle, "left no core", snapshot_rescue(&lifecycle->snapshot, what_happened));
}

static void name_file(const struct lifecycle *lifecycle, const char *prefix, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s%s-%d", lifecycle->duty.spool, prefix, own_host_name(),
             lifecycle->assignment->target);
}

static failure *open_requests(struct lifecycle *lifecycle, char path[PATH_MAX])
{
    name_file(lifecycle, PIPE_PREFIX, path);
    unlink(path);
    bool is_open = mkfifo(path, 0600) == 0 &&
                   (lifecycle->requests = open(path, O_RDWR | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC)) >= 0;
    return is_open ? NULL : fail_errno("cannot create %s", path);
}

static failure *shake_hands(struct lifecycle *lifecycle)
{
    const struct assignment *assignment = lifecycle->assignment;
    struct offer offer = {(uint32_t)getpid(), lifecycle->duty.engine.revision, ENGINE_CAPABILITIES};
    failure *error = open_requests(lifecycle, offer.pipe);
    if (error)
        return error;
    if (send(assignment->connection, &offer, sizeof offer, MSG_NOSIGNAL) != sizeof offer ||
        recv(assignment->connection, &(char){0}, 1, 0) != 1)
        return fail(CUDBGCORE_IO, "it has ended, or its libcuda lacks the debugger's variables");
    error = engine_start(&lifecycle->duty.engine, &lifecycle->wakeup, &offer.capabilities);
    if (error)
        return error;
    *assignment->is_needed = true;
    if (send(assignment->connection, &offer.capabilities, sizeof offer.capabilities, MSG_NOSIGNAL) > 0)
        return NULL;
    *assignment->is_needed = false;
    return fail(CUDBGCORE_IO, "it did not wait");
}

// Returns whether there were any.
static bool drain(struct lifecycle *lifecycle, CUDBGEventQueueType queue)
{
    CUDBGEvent event;
    bool any = false;
    while (!lifecycle->internal_error &&
           API_CALL(lifecycle->duty.engine.api, getNextEvent, queue, &event) == CUDBG_SUCCESS &&
           event.kind != CUDBG_EVENT_INVALID) {
        any = true;
        inventory_follow(&lifecycle->inventory, &event);
        if (event.kind == CUDBG_EVENT_INTERNAL_ERROR)
            lifecycle->internal_error = event.cases.internalError.errorType
                                            ? event.cases.internalError.errorType
                                            : CUDBG_ERROR_INTERNAL;
        if (event.kind == CUDBG_EVENT_ALL_DEVICES_SUSPENDED) {
            lifecycle->is_suspended = true;
            lifecycle->has_faulted |= event.cases.allDevicesSuspended.brokenDevicesMask ||
                                      event.cases.allDevicesSuspended.faultedDevicesMask;
        }
    }
    return any;
}

// Their results do not matter: a device may be in that state already, and one that is not shows in the core.
static void set_suspended(struct lifecycle *lifecycle, bool suspended)
{
    CUDBGAPI api = lifecycle->duty.engine.api;
    uint64_t done = 0;
    for (size_t i = 0; i < lifecycle->inventory.contexts.count; i++) {
        uint32_t device = lifecycle->inventory.contexts.items[i].device % CUDBG_MAX_DEVICES;
        if (!(done >> device & 1))
            (void)(suspended ? API_CALL(api, suspendDevice, device) : API_CALL(api, resumeDevice, device));
        done |= UINT64_C(1) << device;
    }
    lifecycle->is_suspended = suspended;
}

static void dump(struct lifecycle *lifecycle, enum dump_kind kind)
{
    char mark[PATH_MAX];
    name_file(lifecycle, MARK_PREFIX, mark);
    mknod(mark, S_IFREG | 0600, 0);
    set_suspended(lifecycle, true);
    report(lifecycle, "could not be dumped",
           snapshot_take(&lifecycle->snapshot, &lifecycle->duty, &lifecycle->inventory));
    watchdog_allow(CALL_SECONDS);
    if (kind == DUMP_AS_DRIVER && !settings_skip_abort())
        kill(lifecycle->assignment->target, SIGABRT);
    else if (lifecycle->has_faulted)
        end_for_fault(lifecycle->assignment->target);
    unlink(mark);
}

static failure *serve(struct lifecycle *lifecycle)
{
    char bytes[4096], request = 0;
    while (read(lifecycle->requests, bytes, sizeof bytes) > 0)
        request = bytes[0] == DUMP_AND_GO_ON && request != DUMP_AS_DRIVER ? DUMP_AND_GO_ON : DUMP_AS_DRIVER;
    eventfd_read(lifecycle->wakeup, &(eventfd_t){0});
    bool must_acknowledge = drain(lifecycle, CUDBG_EVENT_QUEUE_TYPE_SYNC);
    drain(lifecycle, CUDBG_EVENT_QUEUE_TYPE_ASYNC);
    if (lifecycle->internal_error)
        return fail(CUDBGCORE_IO, "the driver's debugger failed with %s",
                    cudbgGetErrorString(lifecycle->internal_error));
    if (must_acknowledge)
        API_CALL(lifecycle->duty.engine.api, acknowledgeSyncEvents);
    if (lifecycle->has_faulted && !lifecycle->has_dumped_fault)
        request = DUMP_AS_DRIVER;
    if (request)
        dump(lifecycle, request);
    lifecycle->has_dumped_fault = lifecycle->has_faulted;
    if (lifecycle->is_suspended)
        set_suspended(lifecycle, false);
    return NULL;
}

void collect_from(const struct assignment *assignment, const void *duty)
{
    struct lifecycle lifecycle = {assignment, *(const struct duty *)duty,
                                  .snapshot.target = assignment->target};
    failure *error = watchdog_start(rescue, &lifecycle);
    watchdog_allow(HANDSHAKE_SECONDS - 1);
    if (!error)
        error = shake_hands(&lifecycle);
    if (error) {
        report(&lifecycle, "goes on without a collector, and will leave no core", error);
        return;
    }
    close(assignment->connection);
    // Where the kernel has no pidfd, looking does as well.
    struct pollfd sources[] = {{lifecycle.wakeup, POLLIN},
                               {lifecycle.requests, POLLIN},
                               {(int)syscall(SYS_pidfd_open, assignment->target, 0), POLLIN}};
    while (!error && !sources[2].revents && process_is_alive(assignment->target)) {
        watchdog_allow(CALL_SECONDS);
        error = serve(&lifecycle);
        watchdog_allow(0);
        if (!error)
            poll(sources, COUNT_OF(sources), LOOK_MILLISECONDS);
    }
    watchdog_allow(CALL_SECONDS);
    *assignment->is_needed = error != NULL;
    if (!error)
        API_CALL(lifecycle.duty.engine.api, finalize);
    report(&lifecycle, "has lost its collector", error);
    inventory_free(&lifecycle.inventory);
}
